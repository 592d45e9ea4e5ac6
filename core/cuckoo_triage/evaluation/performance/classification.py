"""Every figure that follows from one confusion matrix."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.evaluation.performance.discrimination import mean_auc, rankings_of
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.metrics.intervals import Estimate, proportions, ratio

RATES = ("sensitivity", "specificity", "ppv", "npv")


class Confusion(Struct, frozen=True):
    """Its arrays hold one figure for each class, against the rest."""

    counts: Ints  # observed x predicted

    @property
    def sensitivity(self) -> Floats:
        return ratio(self.counts.diagonal(), self.counts.sum(axis=1))

    @property
    def specificity(self) -> Floats:
        return ratio(self._true_negatives, self.counts.sum() - self.counts.sum(axis=1))

    @property
    def ppv(self) -> Floats:
        return ratio(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def npv(self) -> Floats:
        return ratio(self._true_negatives, self.counts.sum() - self.counts.sum(axis=0))

    @property
    def f(self) -> Floats:
        return ratio(2 * self.counts.diagonal(), self.counts.sum(axis=0) + self.counts.sum(axis=1))

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def chance_accuracy(self) -> float:
        """That of always naming the commonest class."""
        return float(self.counts.sum(axis=1).max() / self.counts.sum())

    @property
    def balanced_accuracy(self) -> float:
        """The mean sensitivity of the classes present; not defined for a single one."""
        return float(np.nanmean(self.sensitivity)) if self._present > 1 else np.nan

    @property
    def chance_balanced_accuracy(self) -> float:
        return 1 / self._present if self._present > 1 else np.nan

    def overall(self, figure: str, concerns: tuple[int, ...]) -> float:
        """The event's figure, or the mean over the classes, which is not defined unless each one is."""
        return float(getattr(self, figure)[list(concerns)].mean())

    @property
    def _present(self) -> int:
        return int(np.count_nonzero(self.counts.sum(axis=1)))

    @property
    def _true_negatives(self) -> Ints:
        return self.counts.sum() - self.counts.sum(axis=0) - self.counts.sum(axis=1) + self.counts.diagonal()


class ClassRates(Struct, frozen=True):
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    f: float

    @property
    def miss_rate(self) -> Estimate:
        return Estimate(1 - self.sensitivity.value, 1 - self.sensitivity.high, 1 - self.sensitivity.low)


class Classification(Struct, frozen=True):
    confusion: Confusion
    accuracy: Estimate
    rates: dict[int, ClassRates]  # by concern


class FoldScore(Struct, frozen=True):
    number: int
    auc: float
    confusion: Confusion


def confusion_of(observed: Ints, predicted: Ints, classes: int) -> Confusion:
    return Confusion(np.bincount(observed * classes + predicted, minlength=classes**2).reshape(classes, classes))


def confusion(scored: Scored, rows: Ints | slice = slice(None)) -> Confusion:
    return confusion_of(scored.cohort.observed[rows], scored.prediction.predicted[rows], len(scored.outcome.classes))


def classification(scored: Scored) -> Classification:
    observed, predicted = scored.cohort.observed, scored.prediction.predicted
    questions = [(observed == predicted, np.ones(len(observed), bool))]
    for concern in scored.outcome.concerns:
        has, called = observed == concern, predicted == concern
        questions += [(called, has), (~called, ~has), (has, called), (~has, ~called)]
    answers = iter(proportions(questions, scored.cohort.groups))
    matrix, accuracy = confusion(scored), next(answers)
    rates = {
        concern: ClassRates(f=float(matrix.f[concern]), **{rate: next(answers) for rate in RATES})
        for concern in scored.outcome.concerns
    }
    return Classification(matrix, accuracy, rates)


def fold_scores(scored: Scored) -> list[FoldScore]:
    return [
        FoldScore(number, mean_auc(rankings_of(scored, rows=rows)), confusion(scored, rows))
        for number, rows in scored.fold_rows.items()
    ]
