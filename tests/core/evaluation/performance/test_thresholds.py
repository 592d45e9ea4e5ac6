import numpy as np
import pytest

from cuckoo_triage.evaluation.performance.thresholds import predictive_values, sweep
from tests.scores import calibrated, scored_of


def test_net_benefit_equals_that_recorded_from_dcurves():
    """From `dca` in dcurves 1.1.7. Risks of exactly 10%, 50% and 70% count as reaching those thresholds."""
    swept = sweep(scored_of(list(map(int, "0000100000010001001001010110101110111011")), np.arange(1, 41) / 50), 1)
    at = np.isin(swept.thresholds, [0.05, 0.1, 0.25, 0.5, 0.7])
    assert swept.net_benefit[at] == pytest.approx([0.39736842, 0.37222222, 0.26666667, 0.15, 0.06666667])
    assert swept.net_benefit_of_all[at] == pytest.approx([0.39473684, 0.36111111, 0.23333333, -0.15, -0.91666667])


def test_the_useful_range_ends_where_treating_all_or_none_does_as_well():
    assert sweep(scored_of([0, 0, 1, 1], [0.1, 0.2, 0.6, 0.7]), 1).useful_range == (0.11, 0.7)
    assert sweep(scored_of([0, 0, 1, 1], [0.5] * 4), 1).useful_range is None


def test_bayes_rule_at_the_cohorts_own_prevalence_gives_its_own_predictive_values():
    observed, risks = calibrated()
    swept, flagged = sweep(scored_of(observed, risks), 1), risks[:, 1] >= 0.3
    (at,) = np.flatnonzero(swept.thresholds == 0.3)
    expected = (observed[flagged].mean(), 1 - observed[~flagged].mean())
    assert (swept.ppv[at], swept.npv[at]) == pytest.approx(expected)
    assert predictive_values(swept.sensitivity[at], swept.specificity[at], observed.mean()) == pytest.approx(expected)
