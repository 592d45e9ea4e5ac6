"""Nested cross-validation as independent tasks: one for each outer fold, and one for the final model."""

import platform
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import metadata

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.importance import permutation_importance
from cuckoo_triage.evaluation.run import Fold, Run
from cuckoo_triage.language import Message, message
from cuckoo_triage.model.model import Model
from cuckoo_triage.training.catalogue import members_of
from cuckoo_triage.training.folds import assign_folds
from cuckoo_triage.training.history import Watcher
from cuckoo_triage.training.learners.contract import Context
from cuckoo_triage.training.limits import check_recipe
from cuckoo_triage.training.recipe import Recipe
from cuckoo_triage.training.scale import is_large
from cuckoo_triage.training.steps.resampling import RESAMPLERS, Request, TrainingSet
from cuckoo_triage.training.train import Trained, train

FINAL = 0
LIBRARIES = ("cuckoo-triage", "scikit-learn", "imbalanced-learn", "numpy", "scipy", "numba")


class Task(Struct, frozen=True):
    number: int  # of the outer fold, or FINAL
    cohort: Cohort
    recipe: Recipe
    held_out: Flags
    large: bool

    def run(self, watch: Watcher = lambda progress: None) -> Fold | Trained:
        _load_libraries(self.recipe.learner, self.recipe.resampling)
        with _repeatable():
            trained = train(self.cohort.take(np.flatnonzero(~self.held_out)), self.recipe, watch, self.large)
            return trained if self.number == FINAL else self._test(trained)

    def _test(self, trained: Trained) -> Fold:
        rows, model = np.flatnonzero(self.held_out), trained.model
        unseen = self.cohort.take(rows)
        prediction = model.predict(unseen.values)
        return Fold(
            number=self.number,
            rows=rows,
            risks=prediction.risks,
            withheld=prediction.withheld,
            own_labels=_own_labels(model, unseen.values, prediction.risks),
            triage=model.triage,
            importance=permutation_importance(model, unseen, self.recipe.seed),
            training=trained.training,
        )


def plan(cohort: Cohort, recipe: Recipe, folds: Ints | None = None) -> tuple[Task, ...]:
    """The outer folds depend on the cohort, their number and the seed alone, so recipes share them."""
    check_recipe(recipe)
    if folds is None:
        folds = assign_folds(cohort, recipe.folds, recipe.seed, fewest=min(recipe.folds, 3))
    large = is_large(cohort, recipe)
    numbers = (*range(1, int(folds.max()) + 2), FINAL)
    return tuple(Task(number, cohort, recipe, folds == number - 1, large) for number in numbers)


def assemble(cohort: Cohort, recipe: Recipe, results: Sequence[Fold | Trained], seconds: float) -> Run:
    folds = tuple(result for result in results if isinstance(result, Fold))
    (final,) = (result for result in results if isinstance(result, Trained))
    notes: list[Message] = []
    if len(folds) < recipe.folds:
        notes.append(message("A small class allowed only {count} outer folds.", count=len(folds)))
    for result in results:
        notes += [note for note in result.training.notes if note not in notes]
    return Run(cohort, recipe, folds, final.model, final.training, seconds, tuple(notes), _versions())


def evaluate(cohort: Cohort, recipe: Recipe) -> Run:
    """Runs every task in this process."""
    started = time.perf_counter()
    results = [task.run() for task in plan(cohort, recipe)]
    return assemble(cohort, recipe, results, time.perf_counter() - started)


def warm_up() -> None:
    """Lets a waiting worker start a default run at once."""
    _load_libraries(Recipe().learner, Recipe().resampling)


@cache
def _load_libraries(learner: str, resampling: str) -> None:
    """A dry run that imports and compiles, so that no fold's time includes that."""
    sample = TrainingSet(np.arange(16.0)[:, None], np.arange(16) // 10)
    with _repeatable():
        RESAMPLERS[resampling].bags(sample, Request(np.zeros(1, bool), None, 0))
        for member in members_of(Recipe(learner)).values():
            member.candidate_scorer(sample, sample.features, Context())([member.standard])
            member.fit(sample, member.standard, Context())


def _own_labels(model: Model, values: Floats, risks: Floats) -> Ints:
    ensemble = model.ensemble
    if len(ensemble.members) > 1:
        return risks.argmax(axis=1)  # a blend has no decision but its calibrated one
    return ensemble.members[0].fitted.own_scores(ensemble.encoder.features(values)).argmax(axis=1)


@contextmanager
def _repeatable() -> Iterator[None]:
    """One thread, because sums split over several round differently. Iteration caps are deliberate, so quiet."""
    import sklearn  # before the limit is set, which reaches loaded libraries only
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    unchecked = sklearn.config_context(assume_finite=True, skip_parameter_validation=True)
    with threadpool_limits(1), unchecked, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


@cache
def _versions() -> dict[str, str]:
    installed = {name: found.version for name in LIBRARIES for found in metadata.distributions(name=name)}
    return {"python": platform.python_version()} | installed
