"""What every learner offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.language import Message
from cuckoo_triage.model.scorers import Scorer
from cuckoo_triage.search.contract import Budget
from cuckoo_triage.search.space import Settings, Space
from cuckoo_triage.training.steps.resampling import Sample

Estimator = Any  # scikit-learn's

# Scores held-out rows for a batch of candidates, as candidates x rows x classes.
Trial = Callable[[list[Settings]], Floats]


@dataclass(frozen=True)
class Context:
    seed: int = 0
    large: bool = False  # decided once for a model, so that its inner fits and its last one are alike


@dataclass(frozen=True)
class Learner:
    title: Message
    about: Message
    space: Space
    budget: Budget
    fit: Callable[[Sample, Settings, Context], Estimator]
    export: Callable[[Estimator, Sample], Scorer]
    # Seconds on one core for one fit and for one candidate, from the rows, features and classes.
    cost: Callable[[float, float, int], tuple[float, float]]
    shortcut: Callable[[Sample, Floats, Context], Trial] | None = None  # shares work between candidates
    arbitrary_scale: bool = False  # its scores are no log probabilities, and drift from one fit to the next
    holds_rows: bool = False  # its model keeps patients' rows, so its file is locked
    when_large: Message | None = None

    @property
    def standard(self) -> Settings:
        return {dimension.name: dimension.default for dimension in self.space}

    def scorer(self, sample: Sample, settings: Settings, context: Context) -> Scorer:
        return self.export(self.fit(sample, settings, context), sample)

    def trial(self, sample: Sample, held_out: Floats, context: Context) -> Trial:
        if self.shortcut:
            return self.shortcut(sample, held_out, context)
        return lambda batch: np.array([self.scorer(sample, settings, context).scores(held_out) for settings in batch])
