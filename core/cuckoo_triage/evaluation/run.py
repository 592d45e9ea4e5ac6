"""One recipe evaluated on one cohort."""

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.language import Message
from cuckoo_triage.model.model import Model, Prediction
from cuckoo_triage.model.triage import Policy, Triage
from cuckoo_triage.training.history import Training
from cuckoo_triage.training.recipe import Recipe


class Fold(Struct, frozen=True):
    """What the model of one outer fold made of the rows that it never saw."""

    number: int  # counted from 1
    rows: Ints  # positions in the cohort
    risks: Floats
    withheld: Flags
    own_labels: Ints  # the learner's own decision, uncalibrated, as the studies judged it
    triage: Triage
    importance: Floats  # for each predictor, the AUC lost when it is shuffled among these rows
    training: Training


class Run(Struct, frozen=True):
    cohort: Cohort
    recipe: Recipe
    folds: tuple[Fold, ...]
    model: Model  # trained on the whole cohort
    training: Training  # of that model
    seconds: float  # on the clock
    notes: tuple[Message, ...]  # all that training decided for the user, each once
    versions: dict[str, str]

    @property
    def prediction(self) -> Prediction:
        """Out of fold and in the cohort's order, each row by its own fold's thresholds."""
        policy = self.model.policy
        return Prediction(
            self._pooled([fold.risks for fold in self.folds]),
            self._pooled([fold.triage.labels(fold.risks, policy) for fold in self.folds]),
            self._pooled([fold.triage.bands(fold.risks, fold.withheld, policy) for fold in self.folds]),
            self._pooled([fold.withheld for fold in self.folds]),
        )

    @property
    def fold_numbers(self) -> Ints:
        return self._pooled([np.full(len(fold.rows), fold.number) for fold in self.folds])

    @property
    def own_labels(self) -> Ints:
        return self._pooled([fold.own_labels for fold in self.folds])

    @property
    def trainings(self) -> tuple[Training, ...]:
        return (*(fold.training for fold in self.folds), self.training)

    @property
    def candidates(self) -> int:
        return sum(search.candidates for training in self.trainings for search in training.searches.values())

    @property
    def fits(self) -> int:
        return sum(training.fits for training in self.trainings)

    def with_policy(self, policy: Policy) -> "Run":
        return structs.replace(self, model=structs.replace(self.model, policy=policy))

    def _pooled(self, parts: list[np.ndarray]) -> np.ndarray:
        return np.concatenate(parts)[np.argsort(np.concatenate([fold.rows for fold in self.folds]))]
