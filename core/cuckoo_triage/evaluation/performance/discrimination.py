"""A model's AUC with its interval, and the paired difference between two models."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.metrics.auc import Ranking, logit_interval, newcombe
from cuckoo_triage.metrics.intervals import Estimate, Z, bootstrap, count_patients, ratio, repeats

FEW = 20  # with fewer patients than this on either side, their own spread is a poor guide to the error


class Discrimination(Struct, frozen=True):
    auc: Estimate
    deviations: Floats  # squares sum to the variance; those of two models on one cohort pair up
    widened: bool = False  # to Newcombe's interval


def rankings_of(scored: Scored, concern: int | None = None, rows: Ints | slice = slice(None)) -> list[Ranking]:
    """The ranking of one concern or else of each, leaving out any that has no AUC among these rows."""
    concerns = scored.outcome.concerns if concern is None else (concern,)
    rankings = [Ranking(cases[rows], risks[rows]) for cases, risks in map(scored.against_rest, concerns)]
    return [ranking for ranking in rankings if not math.isnan(ranking.auc)]


def mean_auc(rankings: Sequence[Ranking]) -> float:
    return float(ratio(sum(ranking.auc for ranking in rankings), len(rankings)))


def resampled_auc(rankings: Sequence[Ranking], drawn: Floats) -> Floats:
    return np.mean([ranking.resampled(drawn) for ranking in rankings], axis=0)


def auc_estimate(scored: Scored, concern: int | None = None) -> Estimate:
    """The headline: the event's AUC, or the mean of each class's against the rest. Or that of one class."""
    return discrimination(scored, concern).auc


def discrimination(scored: Scored, concern: int | None = None, rows: Ints | slice = slice(None)) -> Discrimination:
    return discrimination_of(rankings_of(scored, concern, rows), scored.cohort.groups[rows])


def discrimination_of(rankings: Sequence[Ranking], groups: Ints) -> Discrimination:
    if not rankings:
        return Discrimination(Estimate(), np.empty(0))
    sides = [(count_patients(groups[r.events]), count_patients(groups[r.others])) for r in rankings]
    fewest = min(map(min, sides))
    auc, deviations = mean_auc(rankings), _deviations(rankings, groups, fewest)
    error = float(np.linalg.norm(deviations))
    low, high = logit_interval(auc, error)
    widened = error < 1e-12 or fewest < FEW
    if widened:
        bounds = np.mean([newcombe(r.auc, *sizes) for r, sizes in zip(rankings, sides, strict=True)], axis=0)
        low, high = min(low, float(bounds[0])), max(high, float(bounds[1]))
    return Discrimination(Estimate(auc, low, high), deviations, widened)


def difference(first: Discrimination, second: Discrimination) -> Estimate:
    """The first AUC less the second, paired patient by patient."""
    gap, half = first.auc.value - second.auc.value, Z * float(np.linalg.norm(first.deviations - second.deviations))
    return Estimate(gap, max(gap - half, -1.0), min(gap + half, 1.0))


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
