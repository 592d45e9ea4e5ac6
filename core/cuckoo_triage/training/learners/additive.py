"""Logistic regression with a penalised restricted cubic spline for each number."""

from dataclasses import dataclass

import numpy as np

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.language import message
from cuckoo_triage.metrics.regression import bends
from cuckoo_triage.model.scoring.scorers import Curves
from cuckoo_triage.search.contract import Budget
from cuckoo_triage.search.space import Dimension, Settings
from cuckoo_triage.training.learners.contract import CandidateScorer, Context, Learner, Setting, as_fitted
from cuckoo_triage.training.learners.logistic import LOGISTIC
from cuckoo_triage.training.softmax import directions_of, fit_softmax
from cuckoo_triage.training.steps.resampling import TrainingSet

KNOTS = np.array([0.05, 0.35, 0.65, 0.95])  # quantiles, as Harrell places four
WIGGLES = np.array([1.0, 0.5])  # the freedom of a bow and of an S, beside each other
SMALLEST_GAP = 0.05  # between knots, in standard deviations


@dataclass(frozen=True)
class Basis:
    """Each number's bends, made free of its straight line, so that a penalty on them leaves that line alone."""

    bent: Ints
    knots: Floats
    mixing: Floats  # bent x (intercept, line, bends) x new columns

    def design(self, features: Floats, bending: float) -> Floats:
        own = features[:, self.bent]
        terms = np.concatenate([np.ones((*own.shape, 1)), own[..., None], bends(own, self.knots)], axis=-1)
        curved = np.einsum("nbt,btc->nbc", terms, self.mixing * bending).reshape(len(features), -1)
        return np.hstack([features, curved])

    def curves(self, weights: Floats, intercepts: Floats, directions: Floats, bending: float) -> Curves:
        """The same model in the features and their plain bends."""
        width = len(weights) - len(self.bent) * len(WIGGLES)
        terms = self.mixing * bending @ weights[width:].reshape(len(self.bent), len(WIGGLES), len(directions))
        lines = weights[:width].copy()
        lines[self.bent] += terms[:, 1]
        return Curves(
            lines, self.bent, self.knots, terms[:, 2:], directions, intercepts + terms[:, 0].sum(axis=0) @ directions
        )


def basis_of(features: Floats) -> Basis:
    """A flag, or a number of few values, has no room for knots and stays straight."""
    knots = np.quantile(features, KNOTS, axis=0, method="nearest").T
    bent = np.flatnonzero(np.diff(knots).min(axis=1) > SMALLEST_GAP)
    mixing = np.empty((len(bent), len(KNOTS), len(WIGGLES)))
    for place, feature in enumerate(bent):
        own = features[:, feature]
        triangle = np.linalg.qr(np.column_stack([np.ones(len(own)), own, bends(own, knots[feature])]), mode="r")
        mixing[place] = np.linalg.inv(triangle)[:, 2:] * np.sqrt(len(own)) * WIGGLES
    return Basis(bent, knots[bent], mixing)


def fit(sample: TrainingSet, settings: Settings, context: Context, basis: Basis | None = None) -> Curves:
    basis, directions = basis or basis_of(sample.features), directions_of(sample.classes, sample.worst_first)
    design = basis.design(sample.features, settings["bending"])
    return basis.curves(*fit_softmax(design, sample.seen, settings["C"], directions), directions, settings["bending"])


def shortcut(sample: TrainingSet, held_out: Floats, context: Context) -> CandidateScorer:
    basis = basis_of(sample.features)
    return lambda batch: np.array([fit(sample, settings, context, basis).scores(held_out) for settings in batch])


def _cost(rows: float, features: float, classes: int) -> tuple[float, float]:
    return LOGISTIC.cost(rows, 2 * features, classes)


ADDITIVE = Learner(
    message("Additive curves"),
    message("Logistic regression with a smooth curve for each number. Gives odds ratios, a nomogram and an equation."),
    message("ridge logistic regression with a penalised restricted cubic spline of four knots for each number"),
    (
        *LOGISTIC.settings,
        Setting(
            Dimension("bending", 2**-3, 2**0, 0.5, step=1), message("bending"), message("Freedom to bend"), (1e-6, 100)
        ),
    ),
    Budget(6, 4, 2),
    fit,
    as_fitted,
    Curves,
    _cost,
    shortcut,
    resampling="none",
    readable=True,
    own_terms=True,
)
