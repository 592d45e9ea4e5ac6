import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats

from cuckoo_triage.model.scoring.encoder import FARTHEST, yeo_johnson
from cuckoo_triage.reading.column import Column
from cuckoo_triage.training.steps.encoding import fit_encoder

NUMBER, CATEGORY = (Column("x"),), (Column("x", kind="category", levels=("a", "b", "c", "d")),)
SKEWED = np.random.default_rng(0).lognormal(size=(500, 1))


@pytest.mark.parametrize("power", [-1.5, 0.001, 0.5, 1, 2.001, 3])
def test_yeo_johnson_is_scipys(power):
    values = np.linspace(-5, 9, 57)
    assert yeo_johnson(values, np.array(power)) == pytest.approx(stats.yeojohnson(values, power))


def test_the_power_is_near_scipys_and_does_not_depend_on_the_unit():
    encoder = fit_encoder(NUMBER, SKEWED, "median")
    scaled = (SKEWED[:, 0] - encoder.centres[0]) / encoder.scales[0]
    assert encoder.powers[0] == pytest.approx(stats.yeojohnson_normmax(scaled), abs=0.2)
    converted = SKEWED * 88.4 + 3
    assert fit_encoder(NUMBER, converted, "median").features(converted) == pytest.approx(encoder.features(SKEWED))


@pytest.mark.parametrize(("imputation", "fill"), [("median", np.median(SKEWED)), ("mean", SKEWED.mean())])
def test_an_unknown_number_is_filled_and_marked(imputation, fill):
    encoder = fit_encoder(NUMBER, np.vstack([SKEWED, np.full((20, 1), np.nan)]), imputation)
    unknown, known = encoder.features(np.array([[np.nan], [fill]]))
    assert unknown == pytest.approx([known[0], 1]) and known[1] == 0


def test_a_rare_flag_stays_zero_or_one():
    values = np.array([[1.0]] * 98 + [[2.0]] * 2)
    assert set(fit_encoder(NUMBER, values, "mean").features(values).ravel()) == {0, 1}


def test_a_level_that_training_never_saw_is_scored_as_unknown():
    encoder = fit_encoder(CATEGORY, np.array([0, 0, 0, 1, 1, 2, np.nan, np.nan, np.nan])[:, None], "median")
    unseen, unknown = encoder.features(np.array([[3], [np.nan]]))
    assert unseen.tolist() == unknown.tolist() == [1, 0, 0, 1]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(arrays(float, (24, 2), elements=st.floats(allow_infinity=False)), st.sampled_from(["median", "mean"]))
def test_any_numbers_give_bounded_features(values, imputation):
    encoder = fit_encoder(NUMBER * 2, values[:18], imputation)
    assert (np.abs(encoder.features(values)) <= FARTHEST).all()
    assert all(np.isfinite(getattr(encoder, name)).all() for name in encoder.__struct_fields__)
