"""Whether a predicted risk is the real risk: calibration slope, intercept and curve, and the Brier score."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.evaluation.performance.discrimination import FEW
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.metrics.curves import Curve
from cuckoo_triage.metrics.intervals import Estimate, Z, proportions

NEAREST_CERTAINTY = 1e-9  # a risk of exactly 0 or 1 has no log odds


class Reliability(Struct, frozen=True):
    """Of one class against the rest."""

    slope: Estimate  # ideally 1; below it, the risks are too extreme
    intercept: Estimate  # with the slope held at 1; ideally 0; below it, the risks are too high
    brier: float
    mean_risk: float
    prevalence: float

    @property
    def chance_brier(self) -> float:
        """That of giving everyone the prevalence."""
        return self.prevalence * (1 - self.prevalence)


class RiskGroup(Struct, frozen=True):
    patients: int
    mean_risk: float
    observed: Estimate


def reliability(scored: Scored, concern: int) -> Reliability:
    is_event, risks = scored.against_rest(concern)
    log_odds, ones = _logit(risks), np.ones((len(risks), 1))
    groups = scored.cohort.groups
    slope = Estimate()
    if _overlap(is_event, log_odds):
        slope = _last_coefficient(np.column_stack([ones, log_odds - log_odds.mean()]), 0.0, is_event, groups)
    intercept = _last_coefficient(ones, log_odds, is_event, groups) if 0 < is_event.mean() < 1 else Estimate()
    return Reliability(slope, intercept, _brier(is_event, risks), float(risks.mean()), float(is_event.mean()))


def brier_score(scored: Scored) -> float:
    """The event's, from 0 to 1. With several classes it is the sum of theirs, from 0 to 2."""
    return sum(_brier(*scored.against_rest(concern)) for concern in scored.outcome.concerns)


def risk_groups(scored: Scored, concern: int) -> list[RiskGroup]:
    """Up to ten groups of about equal size, by rising risk. Equal risks stay together, and no group is tiny."""
    is_event, risks = scored.against_rest(concern)
    ordered, count = np.sort(risks), min(max(len(risks) // FEW, 1), 10)
    edges, taken = [], 0
    for edge in ordered[len(risks) * np.arange(1, count) // count]:
        below = int(np.searchsorted(ordered, edge))
        if below - taken >= FEW // 2:
            edges.append(edge)
            taken = below
    places = np.searchsorted(edges, risks, "right")
    members = [places == place for place in range(len(edges) + 1)]
    shares = proportions([(is_event, rows) for rows in members], scored.cohort.groups)
    return [
        RiskGroup(int(rows.sum()), float(risks[rows].mean()), share)
        for rows, share in zip(members, shares, strict=True)
    ]


def smooth_curve(scored: Scored, concern: int) -> Curve | None:
    """Observed against predicted risk, by a restricted cubic spline in the log odds with three knots."""
    is_event, risks = scored.against_rest(concern)
    log_odds = _logit(risks)
    knots = np.quantile(log_odds, [0.1, 0.5, 0.9])
    if min(is_event.sum(), (~is_event).sum()) < FEW or np.diff(knots).min() < 1e-6 or not _overlap(is_event, log_odds):
        return None
    coefficients = _fit(_spline(log_odds, knots), 0.0, is_event)
    low, high = np.quantile(risks, [0.01, 0.99])
    grid = np.arange(np.ceil(low * 200), np.floor(high * 200) + 1) / 200
    if coefficients is None or len(grid) < 2:
        return None
    return Curve(grid, _expit(_spline(_logit(grid), knots) @ coefficients))


def _spline(x: Floats, knots: Floats) -> Floats:
    first, middle, last = (np.maximum(x - knot, 0) ** 3 for knot in knots)
    bend = first - (middle * (knots[2] - knots[0]) - last * (knots[1] - knots[0])) / (knots[2] - knots[1])
    return np.column_stack([np.ones(len(x)), x, bend / (knots[2] - knots[0]) ** 2])


def _overlap(is_event: Flags, log_odds: Floats) -> bool:
    """If one threshold parts the classes, the slope is infinite."""
    events, others = log_odds[is_event], log_odds[~is_event]
    return bool(len(events) and len(others) and events.min() < others.max() and others.min() < events.max())


def _last_coefficient(design: Floats, offset: Floats | float, is_event: Flags, groups: Ints) -> Estimate:
    """With a sandwich interval that treats a patient's rows as one observation."""
    coefficients = _fit(design, offset, is_event)
    if coefficients is None:
        return Estimate()
    fitted = _expit(design @ coefficients + offset)
    pulls = (design @ np.linalg.pinv(_information(design, fitted))[-1]) * (is_event - fitted)
    half = Z * float(np.linalg.norm(np.bincount(np.unique(groups, return_inverse=True)[1], pulls)))
    value = float(coefficients[-1])
    return Estimate(value, value - half, value + half)


def _fit(design: Floats, offset: Floats | float, is_event: Flags) -> Floats | None:
    """Logistic regression by Newton's method, written out because a page cannot wait for scikit-learn to import."""

    def loss(coefficients: Floats) -> float:
        linear = design @ coefficients + offset
        return float(np.logaddexp(0, np.where(is_event, -linear, linear)).sum())

    coefficients = np.zeros(design.shape[1])
    current = loss(coefficients)
    for _iteration in range(60):
        fitted = _expit(design @ coefficients + offset)
        step = np.linalg.pinv(_information(design, fitted)) @ (design.T @ (is_event - fitted))
        if np.abs(design @ step).max() < 1e-6:
            return coefficients + step
        while (reached := loss(coefficients + step)) > current * (1 + 1e-12):
            step /= 2
        coefficients, current = coefficients + step, reached
    return None


def _information(design: Floats, fitted: Floats) -> Floats:
    return (design.T * (fitted * (1 - fitted))) @ design


def _brier(is_event: Flags, risks: Floats) -> float:
    return float(np.mean((risks - is_event) ** 2))


def _logit(risks: Floats) -> Floats:
    risks = np.clip(risks, NEAREST_CERTAINTY, 1 - NEAREST_CERTAINTY)
    return np.log(risks / (1 - risks))


def _expit(log_odds: Floats) -> Floats:
    return (1 + np.tanh(log_odds / 2)) / 2
