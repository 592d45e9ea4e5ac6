"""Predictions beside what really happened: all that a figure of performance needs."""

import hashlib

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.cohort import Cohort, Outcome
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.model.model import Model, Prediction


class Scored(Struct, frozen=True):
    cohort: Cohort
    prediction: Prediction  # of rows that the predicting model never saw
    model: Model  # the finished model: its policy, and the thresholds that it carries
    folds: Ints | None = None  # each row's outer fold; None for an external cohort

    @property
    def outcome(self) -> Outcome:
        return self.model.outcome

    @property
    def simulated(self) -> bool:
        return self.cohort.simulated or self.model.simulated

    @property
    def key(self) -> str:
        """Equal for equal risks on one cohort, whatever the policy: for remembering what was computed."""
        return hashlib.sha256(self.cohort.fingerprint.encode() + self.prediction.risks.tobytes()).hexdigest()

    @property
    def fold_rows(self) -> dict[int, Ints]:
        if self.folds is None:
            return {}
        return {int(number): np.flatnonzero(self.folds == number) for number in np.unique(self.folds)}

    def against_rest(self, concern: int) -> tuple[Flags, Floats]:
        """Who is in this class, and each row's risk of it."""
        return self.cohort.observed == concern, self.prediction.risks[:, concern]


def scored(run: Run) -> Scored:
    return Scored(run.cohort, run.prediction, run.model, run.fold_numbers)


def at_own_labels(run: Run) -> Scored:
    """The run as the studies judged theirs: by the learner's own, uncalibrated decision."""
    return structs.replace(scored(run), prediction=structs.replace(run.prediction, predicted=run.own_labels))


def scored_by(model: Model, cohort: Cohort) -> Scored:
    """A frozen model on another cohort, which has the model's predictors and classes in the model's order."""
    return Scored(cohort, model.predict(cohort.values), model)
