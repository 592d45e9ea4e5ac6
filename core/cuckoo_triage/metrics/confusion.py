"""The confusion matrix, and every figure that follows from it."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.metrics.intervals import ratio


class Confusion(Struct, frozen=True):
    """Its arrays hold one figure for each class, against the rest."""

    counts: Ints | Floats  # observed x predicted; fractional where rows are weighted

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
        """The accuracy of always naming the commonest class."""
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
    def _true_negatives(self) -> Ints | Floats:
        return self.counts.sum() - self.counts.sum(axis=0) - self.counts.sum(axis=1) + self.counts.diagonal()


def confusion_of(observed: Ints, predicted: Ints, classes: int) -> Confusion:
    return Confusion(np.bincount(observed * classes + predicted, minlength=classes**2).reshape(classes, classes))
