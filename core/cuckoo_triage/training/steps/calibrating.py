"""Turns inner out-of-fold scores into real risks, and those risks into thresholds."""

import numpy as np

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.metrics.levels import Urgency, cases_of, concern_risks
from cuckoo_triage.model.scoring.ensemble import Calibration
from cuckoo_triage.model.scoring.scorers import log_probabilities
from cuckoo_triage.model.triage import Triage

# Gaussian priors on weights for standardised scores. The first only keeps perfect separation finite.
SLOPE_PENALTY = 0.1
CROSS_PENALTY = 4.0
TIE = 1e-9  # many patients share a points score's risk, and rounding must not carry them over a threshold


def calibrate(scores: Floats, observed: Ints, row_weights: Floats | None = None, plain: bool = False) -> Calibration:
    """Multinomial regression of the outcome on the scores.

    The classes share one slope, which cannot be negative: a model that fails is never turned upside down.
    With more than two classes, penalised terms let each class's score speak for the others, unless `plain`.
    The intercepts are free, so the mean risk equals the prevalence.
    """
    from scipy.optimize import minimize

    rows, classes = scores.shape
    row_weights = np.ones(rows) if row_weights is None else row_weights
    centre, total = np.average(scores, axis=0, weights=row_weights), row_weights.sum()
    spread = float(np.sqrt(np.average((scores - centre) ** 2, axis=0, weights=row_weights).mean()))
    spread = spread if spread > 1e-10 else np.inf  # constant scores differ by rounding only
    standard, truth = (scores - centre) / spread, np.eye(classes)[observed] * row_weights[:, None]
    crossed = float(classes > 2 and not plain)

    def unpack(flat: Floats) -> tuple[Floats, Floats, Floats]:
        cross = crossed * flat[1 + classes :].reshape(classes, classes)
        return flat[0] * np.eye(classes) + cross, flat[1 : 1 + classes], cross

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights, intercepts, cross = unpack(flat)
        logs = log_probabilities(standard @ weights + intercepts)
        errors = np.exp(logs) * row_weights[:, None] - truth
        pull = standard.T @ errors
        value = -(logs * truth).sum() + (SLOPE_PENALTY * flat[0] ** 2 + CROSS_PENALTY * (cross**2).sum()) / 2
        slopes = [pull.trace() + SLOPE_PENALTY * flat[0]], errors.sum(axis=0), crossed * pull + CROSS_PENALTY * cross
        return value / total, np.concatenate([np.ravel(slope) for slope in slopes]) / total

    start = np.concatenate([[0.0], np.log(truth.sum(axis=0) / total + 1e-12), np.zeros(classes**2)])
    limits = [(0, None)] + [(None, None)] * (len(start) - 1)
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=limits, options={"gtol": 1e-7, "ftol": 1e-12})
    weights, intercepts, _cross = unpack(best.x)
    return Calibration(weights / spread, intercepts - centre @ weights / spread)


def fit_triage(risks: Floats, observed: Ints, partial_out: Floats, partial_in: Floats, urgency: Urgency = ()) -> Triage:
    concerns = list(zip(concern_risks(risks, urgency).T, cases_of(observed, risks.shape[1], urgency).T, strict=True))
    return Triage(
        prevalence=shares_of(observed, risks.shape[1]),
        rule_out=np.array([_order_thresholds(own[cases], 0.0) for own, cases in concerns]),
        rule_in=np.array([-_order_thresholds(-own[~cases], -1.0) for own, cases in concerns]),
        partial_out=partial_out,
        partial_in=partial_in,
        least_tested=np.zeros(len(concerns)),
        urgency=urgency,
    )


def shares_of(observed: Ints, classes: int) -> Floats:
    """A class that a local cohort lacks counts as half a patient, since it is rare there and not impossible."""
    counts = np.maximum(np.bincount(observed, minlength=classes), 0.5)
    return counts / counts.sum()


def _order_thresholds(risks: Floats, floor: float) -> Floats:
    """For each target in percent, the highest threshold that a new patient of this kind reaches so often.

    A new patient falls below the k-th lowest of n with probability k / (n + 1). With too few patients
    to promise the target, the threshold is the floor, and nobody falls below it.
    """
    ladder = np.concatenate([[floor], np.maximum(np.sort(risks) - TIE, floor)])
    return ladder[np.minimum(len(ladder) * (100 - np.arange(101)) // 100, len(risks))]
