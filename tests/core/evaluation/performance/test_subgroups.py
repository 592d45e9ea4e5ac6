import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from sklearn.metrics import roc_auc_score

from cuckoo_triage.evaluation.performance.subgroups import subgroups, usual_columns
from cuckoo_triage.reading.column import Column
from tests.cohorts import cohort_of, simulated_cohort
from tests.scores import calibrated, scored_of


def test_a_column_left_out_of_the_model_splits_it_and_small_groups_are_marked():
    observed, risks = calibrated(400)
    site = np.repeat([0, 1, np.nan], [370, 27, 3])
    others = (Column("Site", "ignore", "category", levels=("a", "b", "c"), names={"a": "North"}),)
    cohort = structs.replace(cohort_of(np.zeros((400, 1)), observed), others=others, other_values=site[:, None])
    north, b, unknown = subgroups(scored_of(observed, risks, cohort=cohort), "Site", 1)
    assert [(str(g.label), g.patients, g.small) for g in (north, b, unknown)] == [
        ("North", 370, False),
        ("b", 27, True),
        ("Unknown", 3, True),
    ]
    assert north.auc.value == pytest.approx(roc_auc_score(observed[:370], risks[:370, 1]))
    assert north.sensitivity.value == (risks[:370, 1] > 0.5)[observed[:370] == 1].mean()
    assert unknown.events is None
    assert np.isnan(unknown.mean_risk)


def test_age_and_sex_are_reported_unasked_and_age_is_cut_at_whole_years():
    cohort = simulated_cohort()
    assert usual_columns(cohort) == ["age", "sex"]
    labels = [str(g.label) for g in subgroups(scored_of(cohort.observed, [0.5] * 200, cohort=cohort), "age", 1)]
    low, middle, high = np.quantile(cohort.values[:, 0], [0.25, 0.5, 0.75], method="nearest").astype(int)
    assert labels == [f"Under {low}", f"{low} to under {middle}", f"{middle} to under {high}", f"{high} or more"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(
    st.lists(st.sampled_from([0.0, np.nan]) | st.floats(-1e9, 1e9).map(lambda x: round(x, 6)), min_size=2, max_size=40)
)
def test_every_patient_is_in_exactly_one_subgroup(values):
    observed = np.arange(len(values)) % 2
    result = scored_of(observed, observed / 2, cohort=cohort_of(np.array(values)[:, None], observed))
    assert sum(group.patients for group in subgroups(result, "x0", 1)) == len(values)
