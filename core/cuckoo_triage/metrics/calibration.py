"""Whether risks are real risks: the calibration slope, intercept and curve, and the Brier score."""

import math

import numpy as np

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.metrics.curves import Curve
from cuckoo_triage.metrics.intervals import Estimate, Z
from cuckoo_triage.metrics.regression import around, half_width, log_odds_of, overlap, regress, spline


def brier(is_event: Flags, risks: Floats) -> float:
    return float(np.mean((risks - is_event) ** 2))


def calibration_slope(is_event: Flags, risks: Floats, groups: Ints) -> Estimate:
    """The coefficient of the risks' log odds in a logistic regression of the outcome on them."""
    log_odds = log_odds_of(risks)
    if not overlap(is_event, log_odds):
        return Estimate()
    spread = float(log_odds.std())
    design = np.column_stack([np.ones(len(risks)), (log_odds - log_odds.mean()) / spread])
    coefficients = regress(design, is_event)
    half = half_width(design, design @ coefficients, is_event, groups)
    return around(coefficients[-1] / spread, half / spread)


def calibration_intercept(is_event: Flags, risks: Floats, groups: Ints) -> Estimate:
    """The shift in log odds that makes the mean risk equal the share of events."""
    from scipy.optimize import brentq
    from scipy.special import expit

    if not 0 < is_event.mean() < 1:
        return Estimate()
    log_odds = log_odds_of(risks)
    shift = brentq(lambda shift: expit(log_odds + shift).mean() - is_event.mean(), -50, 50)
    return around(shift, half_width(np.ones((len(risks), 1)), log_odds + shift, is_event, groups))


def observed_to_expected(is_event: Flags, risks: Floats, groups: Ints) -> Estimate:
    """Cases over the sum of the risks. The interval is on the log scale, and treats a patient's rows as one."""
    cases, expected = int(is_event.sum()), float(risks.sum())
    if not cases or not expected:
        return Estimate()
    pulls = np.bincount(np.unique(groups, return_inverse=True)[1], is_event / cases - risks / expected)
    stretch = math.exp(Z * float(np.linalg.norm(pulls)))
    return Estimate(cases / expected, cases / expected / stretch, cases / expected * stretch)


def calibration_curve(is_event: Flags, risks: Floats) -> Curve | None:
    """Observed against predicted risk, by a restricted cubic spline in the log odds with three knots."""
    from scipy.special import expit

    log_odds = log_odds_of(risks)
    knots = np.quantile(log_odds, [0.1, 0.5, 0.9])
    low, high = np.quantile(risks, [0.01, 0.99])
    grid = np.arange(np.ceil(low * 200), np.floor(high * 200) + 1) / 200
    if len(grid) < 2 or np.diff(knots).min() < 1e-6 or not overlap(is_event, log_odds):
        return None
    return Curve(grid, expit(spline(log_odds_of(grid), knots) @ regress(spline(log_odds, knots), is_event)))
