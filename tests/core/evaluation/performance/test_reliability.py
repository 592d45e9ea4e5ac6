import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import chi2
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss
from statsmodels.stats.proportion import confint_proportions_2indep

from cuckoo_triage.evaluation.performance.reliability import brier_score, reliability, risk_groups
from cuckoo_triage.metrics.intervals import ratio_of_shares, wilson
from cuckoo_triage.reporting.text.sentences import calibration_sentence
from tests.scores import calibrated, scored_of


@pytest.mark.parametrize(("stretch", "shift"), [(1, 0), (3, 2), (0.01, -4)])
def test_slope_and_intercept_agree_with_statsmodels(stretch, shift):
    observed, risks = calibrated(600)
    log_odds, groups = stretch * logit(risks[:, 1]) + shift, np.arange(600) // 3
    found = reliability(scored_of(observed, expit(log_odds), groups), 1)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": groups, "use_correction": False}, "tol": 1e-12}
    slope = sm.GLM(observed, sm.add_constant(log_odds), sm.families.Binomial()).fit(**robust)
    intercept = sm.GLM(observed, np.ones(600), sm.families.Binomial(), offset=log_odds).fit(**robust)
    for ours, theirs in ((found.slope, slope), (found.intercept, intercept)):
        assert (ours.value, ours.low, ours.high) == pytest.approx((theirs.params[-1], *theirs.conf_int()[-1]), rel=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_brier_score_agrees_with_scikit_learn(classes):
    observed, risks = calibrated(classes=classes)
    assert brier_score(scored_of(observed, risks)) == pytest.approx(brier_score_loss(observed, risks))


def test_groups_agree_with_scikit_learn_and_the_smooth_curve_finds_the_truth():
    observed, risks = calibrated(20_000)
    inflated = scored_of(observed, expit(logit(risks[:, 1]) + 1))
    shares, means = calibration_curve(observed, inflated.prediction.risks[:, 1], n_bins=10, strategy="quantile")
    groups, curve = risk_groups(inflated, 1), reliability(inflated, 1).smoothed.curve
    assert [group.observed.value for group in groups] == pytest.approx(shares)
    assert [group.mean_risk for group in groups] == pytest.approx(means)
    assert curve.y == pytest.approx(expit(logit(curve.x) - 1), abs=0.02)


@pytest.mark.parametrize("risks", [[0.1, 0.2, 0.8, 0.9], [0.3] * 4])
def test_separated_or_constant_risks_have_no_slope(risks):
    assert not reliability(scored_of([0, 0, 1, 1], risks), 1).slope.defined


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.sampled_from([0, 1e-12, 0.01, 0.5, 0.5, 0.9, 1])), min_size=1, max_size=90)
)
def test_awkward_risks_give_groups_that_hold_everyone_and_no_infinite_figure(rows):
    observed, risks = zip(*rows, strict=True)
    result = scored_of(observed, risks)
    sizes, found = [group.patients for group in risk_groups(result, 1)], reliability(result, 1)
    assert sum(sizes) == len(rows)
    assert min(sizes) >= min(10, len(rows))
    assert not np.isinf([found.slope.low, found.slope.high, found.intercept.low, found.intercept.high]).any()


def test_an_s_shaped_curve_is_found_though_its_slope_and_intercept_are_right():
    observed, risks = calibrated(4000)
    honest = logit(risks[:, 1])
    bent = np.tanh(3 * (honest - np.median(honest)))
    recalibrated = sm.Logit(observed, sm.add_constant(bent)).fit(disp=0).predict()
    found = reliability(scored_of(observed, recalibrated), 1)
    assert found.slope.value == pytest.approx(1, abs=1e-4) and found.smoothed.p_value < 0.001
    assert "departs from the diagonal" in calibration_sentence(found)
    assert "no departure" in calibration_sentence(reliability(scored_of(observed, risks[:, 1]), 1))


def test_the_curve_s_test_band_and_index_agree_with_statsmodels():
    observed, risks = calibrated(1500)
    odds, smoothed = logit(risks[:, 1]), reliability(scored_of(observed, risks[:, 1]), 1).smoothed
    low, *inner, high = np.quantile(odds, [0.05, 0.35, 0.65, 0.95])
    formula = f"y ~ cr(x, knots={list(map(float, inner))}, lower_bound={low}, upper_bound={high}) - 1"
    fit = smf.glm(formula, {"y": observed, "x": odds}, family=sm.families.Binomial()).fit()
    band = fit.get_prediction({"x": logit(smoothed.curve.x)}).conf_int()
    ideal = np.log(np.where(observed == 1, risks[:, 1], risks[:, 0])).sum()
    assert smoothed.p_value == pytest.approx(chi2.sf(2 * (fit.llf - ideal), 4), abs=1e-4)
    assert smoothed.ici == pytest.approx(np.abs(fit.fittedvalues - risks[:, 1]).mean(), abs=1e-5)
    assert np.column_stack([smoothed.low, smoothed.high]) == pytest.approx(band, abs=1e-4)


@pytest.mark.parametrize("counts", [(81, 100, 30, 300), (12, 40, 5, 90)])
def test_a_likelihood_ratio_s_interval_is_close_to_the_score_interval(counts):
    found = ratio_of_shares(wilson(counts[0] / counts[1], counts[1]), wilson(counts[2] / counts[3], counts[3]))
    theirs = confint_proportions_2indep(*counts, method="score", compare="ratio")
    assert (found.low, found.high) == pytest.approx(theirs, rel=0.04)
