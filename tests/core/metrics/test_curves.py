import numpy as np
import pytest
from sklearn import metrics

from cuckoo_triage.metrics.curves import average_precision, mean_roc_curve, precision_curve, roc_curve
from tests.scores import calibrated


def points(x, y):
    return set(zip(np.round(x, 12), np.round(y, 12), strict=True))


@pytest.mark.parametrize(("rows", "places"), [(40, 1), (500, 2), (20_000, 9)])
def test_thinned_curves_lie_on_the_exact_ones(rows, places):
    observed, risks = calibrated(rows)
    is_event, risks = observed == 1, risks[:, 1].round(places)
    roc, precision = roc_curve(is_event, risks), precision_curve(is_event, risks)
    assert points(roc.x, roc.y) <= points(*metrics.roc_curve(is_event, risks, drop_intermediate=False)[:2])
    assert points(precision.y, precision.x) <= points(*metrics.precision_recall_curve(is_event, risks)[:2])
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(metrics.roc_auc_score(is_event, risks), abs=0.001)
    assert average_precision(is_event, risks) == pytest.approx(metrics.average_precision_score(is_event, risks))
    assert max(len(roc.x), len(precision.x)) <= 202


def test_the_area_under_the_mean_curve_is_the_macro_auc():
    observed, risks = calibrated(900, classes=3)
    curve = mean_roc_curve([(observed == c, risks[:, c]) for c in range(3)])
    expected = metrics.roc_auc_score(observed, risks, multi_class="ovr")
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(expected, abs=0.002)
