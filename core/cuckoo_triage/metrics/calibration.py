"""Whether risks are real risks: the calibration slope, intercept and curve, and the Brier score."""

import warnings

import numpy as np

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.metrics.curves import Curve
from cuckoo_triage.metrics.intervals import Estimate, Z

NEAREST_CERTAINTY = 1e-9  # a risk of exactly 0 or 1 has no log odds


def brier(is_event: Flags, risks: Floats) -> float:
    return float(np.mean((risks - is_event) ** 2))


def calibration_slope(is_event: Flags, risks: Floats, groups: Ints) -> Estimate:
    """The coefficient of the risks' log odds in a logistic regression of the outcome on them."""
    log_odds = _log_odds(risks)
    if not _overlap(is_event, log_odds):
        return Estimate()
    spread = float(log_odds.std())
    design = np.column_stack([np.ones(len(risks)), (log_odds - log_odds.mean()) / spread])
    coefficients = _regress(design, is_event)
    half = _half_width(design, design @ coefficients, is_event, groups)
    return _around(coefficients[-1] / spread, half / spread)


def calibration_intercept(is_event: Flags, risks: Floats, groups: Ints) -> Estimate:
    """The shift in log odds that makes the mean risk equal the share of events."""
    from scipy.optimize import brentq
    from scipy.special import expit

    if not 0 < is_event.mean() < 1:
        return Estimate()
    log_odds = _log_odds(risks)
    shift = brentq(lambda shift: expit(log_odds + shift).mean() - is_event.mean(), -50, 50)
    return _around(shift, _half_width(np.ones((len(risks), 1)), log_odds + shift, is_event, groups))


def calibration_curve(is_event: Flags, risks: Floats) -> Curve | None:
    """Observed against predicted risk, by a restricted cubic spline in the log odds with three knots."""
    from scipy.special import expit

    log_odds = _log_odds(risks)
    knots = np.quantile(log_odds, [0.1, 0.5, 0.9])
    low, high = np.quantile(risks, [0.01, 0.99])
    grid = np.arange(np.ceil(low * 200), np.floor(high * 200) + 1) / 200
    if len(grid) < 2 or np.diff(knots).min() < 1e-6 or not _overlap(is_event, log_odds):
        return None
    return Curve(grid, expit(_spline(_log_odds(grid), knots) @ _regress(_spline(log_odds, knots), is_event)))


def _log_odds(risks: Floats) -> Floats:
    from scipy.special import logit

    return logit(np.clip(risks, NEAREST_CERTAINTY, 1 - NEAREST_CERTAINTY))


def _spline(x: Floats, knots: Floats) -> Floats:
    first, middle, last = (np.maximum(x - knot, 0) ** 3 for knot in knots)
    bend = first - (middle * (knots[2] - knots[0]) - last * (knots[1] - knots[0])) / (knots[2] - knots[1])
    return np.column_stack([np.ones(len(x)), x, bend / (knots[2] - knots[0]) ** 2])


def _overlap(is_event: Flags, log_odds: Floats) -> bool:
    """Whether no threshold parts the classes. If one does, the slope is infinite."""
    events, others = log_odds[is_event], log_odds[~is_event]
    return bool(len(events) and len(others) and events.min() < others.max() and others.min() < events.max())


def _regress(design: Floats, is_event: Flags) -> Floats:
    """The coefficients of an unpenalised logistic regression."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    regression = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky", tol=1e-10)
    # It warns when it starts at the optimum, as it does for risks that say nothing.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return regression.fit(design, is_event).coef_[0]


def _half_width(design: Floats, log_odds: Floats, is_event: Flags, groups: Ints) -> float:
    """Half the last coefficient's sandwich interval, which treats a patient's rows as one observation."""
    from scipy.special import expit

    fitted = expit(log_odds)
    information = (design.T * (fitted * (1 - fitted))) @ design
    pulls = (design @ np.linalg.pinv(information)[-1]) * (is_event - fitted)
    return Z * float(np.linalg.norm(np.bincount(np.unique(groups, return_inverse=True)[1], pulls)))


def _around(value: float, half: float) -> Estimate:
    return Estimate(float(value), float(value - half), float(value + half))
