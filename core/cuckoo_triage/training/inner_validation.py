"""The inner cross-validation, which chooses a model's predictors and settings."""

from collections.abc import Callable

import numpy as np

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.model.encoder import TextScores
from cuckoo_triage.model.ensemble import with_severity
from cuckoo_triage.search.driver import Objective, search
from cuckoo_triage.search.history import Generation, Search
from cuckoo_triage.training.catalogue import FITNESSES, OPTIMIZERS, budget_of, is_tuned, space_of, tuned_learner
from cuckoo_triage.training.folds import subsample
from cuckoo_triage.training.history import Selection
from cuckoo_triage.training.learners.contract import Context
from cuckoo_triage.training.recipe import Recipe
from cuckoo_triage.training.scale import search_rows
from cuckoo_triage.training.steps import selection
from cuckoo_triage.training.steps.preparing import InnerFold, Prepared, inner_fold, prepare


class InnerValidation:
    """The inner folds of one model. Each is prepared once, however many candidates are tried on it."""

    def __init__(self, cohort: Cohort, recipe: Recipe, folds: Ints, texts: tuple[TextScores, ...] = ()) -> None:
        self.cohort, self.recipe, self.folds, self.texts = cohort, recipe, folds, texts
        self.count = int(folds.max()) + 1
        self.context = Context(recipe.seed)
        self.fits = 0
        self.kept: list[Ints] | None = None  # for each inner fold, then for the whole
        self.rows = _search_sample(cohort, recipe, folds)
        self.sampled = cohort.take(self.rows) if len(self.rows) < len(cohort) else cohort
        needed = is_tuned(recipe) or recipe.select != "none"
        self.parts = [
            inner_fold(self.sampled, recipe, folds[self.rows] == fold, texts) for fold in range(self.count * needed)
        ]

    @property
    def subsampled(self) -> bool:
        return bool(self.parts) and self.sampled is not self.cohort

    def select(self) -> Selection:
        prepared = [*(part.prepared for part in self.parts), prepare(self.sampled, self.recipe, self.texts)]
        rankings = [selection.rank_predictors(each, self.context) for each in prepared]
        sizes = selection.sizes_to_try(len(rankings[-1]))
        standard = [tuned_learner(self.recipe).standard]
        scores = selection.score_sizes(
            self.parts, rankings[:-1], sizes, lambda parts: float(self._objective(parts)(standard)[0])
        )
        self.kept = [ranking[: selection.best_size(sizes, scores)] for ranking in rankings]
        self.parts = [part.keep(kept) for part, kept in zip(self.parts, self.kept, strict=False)]
        return Selection(tuple(sizes), tuple(scores), tuple(sorted(self.kept[-1].tolist())))

    def tune(self, watch: Callable[[Generation], None]) -> Search:
        recipe = self.recipe
        objective = self._objective(self.parts if is_tuned(recipe) else [])
        optimizer = OPTIMIZERS[recipe.optimizer]
        return search(optimizer, space_of(recipe), objective, budget_of(recipe), recipe.pa, recipe.seed, watch)

    def full_fold(self, fold: int) -> InnerFold:
        """An inner fold with all its rows, at the cohort's own prevalence."""
        if self.parts and not self.subsampled:
            return self.parts[fold]
        whole = inner_fold(self.cohort, self.recipe, self.folds == fold, self.texts)
        return whole if self.kept is None else whole.keep(self.kept[fold])

    def whole(self) -> Prepared:
        prepared = prepare(self.cohort, self.recipe, self.texts)
        return prepared if self.kept is None else prepared.keep(self.kept[-1])

    def _objective(self, parts: list[InnerFold]) -> Objective:
        learner, fitness = tuned_learner(self.recipe), FITNESSES[self.recipe.fitness]
        scorers = [
            [learner.candidate_scorer(bag, held_out, self.context) for bag in part.prepared.samples]
            for part in parts
            for held_out in [with_severity(part.features, part.prepared.severity)]
        ]
        prevalence = self.cohort.prevalence

        def objective(batch: list) -> Floats:
            self.fits += len(batch) * sum(map(len, scorers))
            scores = [np.mean([score(batch) for score in bags], axis=0) for bags in scorers]
            held_out = [(part.observed, own) for part, own in zip(parts, scores, strict=True)]
            return fitness.measure(held_out, self.cohort.outcome, prevalence)

        return objective


def _search_sample(cohort: Cohort, recipe: Recipe, folds: Ints) -> Ints:
    """Drawn fold by fold, so that each inner fold still holds every class."""
    size, count = search_rows(cohort, recipe), folds.max() + 1
    if len(cohort) <= size:
        return np.arange(len(cohort))
    members = [np.flatnonzero(folds == fold) for fold in range(count)]
    return np.sort(
        np.concatenate([rows[subsample(cohort.observed[rows], size // count, recipe.seed)] for rows in members])
    )
