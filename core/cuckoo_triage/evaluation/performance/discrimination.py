"""The AUC and its interval.

DeLong, DeLong and Clarke-Pearson, Biometrics 1988; Newcombe, Statistics in Medicine 2006 (25:559).
"""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.metrics.intervals import Estimate, Z, bootstrap, count_patients, ratio, repeats

FEW = 20  # with fewer patients than this on either side, their own spread is a poor guide to the error


class Ranking:
    """The rows of one class, placed by risk among the rest. Sorted once, it gives the AUC of any resample."""

    def __init__(self, is_event: Flags, risks: Floats) -> None:
        order = np.argsort(risks)
        self.events, self.others = order[is_event[order]], order[~is_event[order]]
        self._below = np.searchsorted(risks[self.others], risks[self.events], "left")
        self._not_above = np.searchsorted(risks[self.others], risks[self.events], "right")
        self.auc = float(ratio((self._below + self._not_above).sum() / 2, len(self.events) * len(self.others)))

    def resampled(self, drawn: Floats) -> Floats:
        passed = np.zeros((len(self.others) + 1, drawn.shape[1]))
        np.cumsum(drawn[self.others], axis=0, out=passed[1:])
        events = drawn[self.events]
        wins = np.einsum("ij,ij->j", events, passed[self._below] + passed[self._not_above]) / 2
        return ratio(wins, events.sum(axis=0) * passed[-1])

    def deviations(self) -> Floats:
        """Each row's pull on the AUC. Their squares sum to DeLong's variance."""
        events, others = len(self.events), len(self.others)
        edges = np.bincount(np.concatenate([self._below, self._not_above]), minlength=others + 1)
        outranked_by = 1 - np.cumsum(edges)[:-1] / (2 * events)
        outranks = (self._below + self._not_above) / (2 * others)
        deviations = np.empty(events + others)
        deviations[self.events] = (outranks - self.auc) / math.sqrt(max(events * (events - 1), 1))
        deviations[self.others] = (outranked_by - self.auc) / math.sqrt(max(others * (others - 1), 1))
        return deviations


class Discrimination(Struct, frozen=True):
    auc: Estimate
    deviations: Floats  # squares sum to the variance; those of two models on one cohort pair up
    widened: bool = False  # to Newcombe's interval


def rankings_of(scored: Scored, concern: int | None = None, rows: Ints | slice = slice(None)) -> list[Ranking]:
    """Of one class or else of every concern, leaving out a class that has no AUC among these rows."""
    concerns = scored.outcome.concerns if concern is None else (concern,)
    observed, risks = scored.cohort.observed[rows], scored.prediction.risks[rows]
    rankings = [Ranking(observed == index, risks[:, index]) for index in concerns]
    return [ranking for ranking in rankings if not math.isnan(ranking.auc)]


def mean_auc(rankings: Sequence[Ranking]) -> float:
    return float(ratio(sum(ranking.auc for ranking in rankings), len(rankings)))


def resampled_auc(rankings: Sequence[Ranking], drawn: Floats) -> Floats:
    return np.mean([ranking.resampled(drawn) for ranking in rankings], axis=0)


def auc_estimate(scored: Scored, concern: int | None = None) -> Estimate:
    """The headline: the event's AUC, or the mean of each class's against the rest. Or that of one class."""
    return discrimination(scored, concern).auc


def discrimination(scored: Scored, concern: int | None = None, rows: Ints | slice = slice(None)) -> Discrimination:
    rankings, groups = rankings_of(scored, concern, rows), scored.cohort.groups[rows]
    if not rankings:
        return Discrimination(Estimate(), np.empty(0))
    sides = [(count_patients(groups[r.events]), count_patients(groups[r.others])) for r in rankings]
    fewest = min(map(min, sides))
    auc, deviations = mean_auc(rankings), _deviations(rankings, groups, fewest)
    error = float(np.linalg.norm(deviations))
    low, high = _logit_interval(auc, error)
    widened = error < 1e-12 or fewest < FEW
    if widened:
        bounds = np.mean([newcombe(r.auc, *sizes) for r, sizes in zip(rankings, sides, strict=True)], axis=0)
        low, high = min(low, float(bounds[0])), max(high, float(bounds[1]))
    return Discrimination(Estimate(auc, low, high), deviations, widened)


def difference(first: Discrimination, second: Discrimination) -> Estimate:
    """The first AUC less the second, paired patient by patient."""
    gap, half = first.auc.value - second.auc.value, Z * float(np.linalg.norm(first.deviations - second.deviations))
    return Estimate(gap, max(gap - half, -1.0), min(gap + half, 1.0))


def newcombe(auc: float, events: int, others: int) -> tuple[float, float]:
    """The score interval: every true AUC from which this one lies within chance, judged by the counts alone."""
    truth = np.linspace(0, 1, 10_001)
    spread = 1 + ((events + others) / 2 - 1) * ((1 - truth) / (2 - truth) + truth / (1 + truth))
    near = truth[(truth - auc) ** 2 <= Z**2 * truth * (1 - truth) * spread / (events * others)]
    return float(near.min(initial=auc)), float(near.max(initial=auc))


def _deviations(rankings: Sequence[Ranking], groups: Ints, fewest: int) -> Floats:
    if not repeats(groups):
        return np.mean([ranking.deviations() for ranking in rankings], axis=0)
    aucs = bootstrap(groups, lambda drawn: resampled_auc(rankings, drawn))
    aucs = aucs[~np.isnan(aucs)]
    return _small_sample_factor(fewest) * (aucs - ratio(aucs.sum(), len(aucs))) / math.sqrt(max(len(aucs) - 1, 1))


def _small_sample_factor(patients: int) -> float:
    """A bootstrap of few patients understates the error: it divides by n, not n - 1, and takes its spread as known."""
    from scipy.special import stdtrit

    size = max(patients, 5)
    return math.sqrt(size / (size - 1)) * float(stdtrit(size - 1, 0.975)) / Z


def _logit_interval(auc: float, error: float) -> tuple[float, float]:
    """Symmetric in the log odds, so it stays between 0 and 1."""
    if not 0 < auc < 1:
        return auc, auc
    stretch = math.exp(min(Z * error / (auc * (1 - auc)), 50))
    return min(auc / (auc + (1 - auc) * stretch), auc), max(auc / (auc + (1 - auc) / stretch), auc)
