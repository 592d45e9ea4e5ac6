"""Gradient boosting of shallow trees (Friedman, 2001)."""

from functools import cache

import numpy as np
from msgspec import structs

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.language import message
from cuckoo_triage.model.scoring.scorers import Trees
from cuckoo_triage.search.contract import Budget
from cuckoo_triage.search.space import Dimension, Settings
from cuckoo_triage.training.learners.contract import CandidateScorer, Context, Estimator, Learner, Setting
from cuckoo_triage.training.learners.forest import join_trees
from cuckoo_triage.training.steps.resampling import TrainingSet

RATE = 0.08
ROUNDS = Dimension("rounds", 20, 160, 80, whole=True)


def fit(sample: TrainingSet, settings: Settings, context: Context) -> Estimator:
    from sklearn.ensemble import HistGradientBoostingClassifier

    estimator = HistGradientBoostingClassifier(
        learning_rate=RATE,
        max_iter=int(settings["rounds"]),
        max_depth=int(settings["depth"]),
        min_samples_leaf=min(10, max(len(sample.observed) // 10, 1)),
        l2_regularization=3.0,
        max_features=0.3,
        max_bins=63,
        early_stopping=False,
        random_state=context.seed,
    )
    return estimator.fit(sample.features, sample.observed, sample_weight=sample.weights if sample.weighted else None)


def export(estimator: Estimator, sample: TrainingSet) -> Trees:
    # scikit-learn has no public view of these trees; a test holds the export to its predictions.
    outputs = estimator.n_trees_per_iteration_
    trees = [predictor.nodes for predictors in estimator._predictors for predictor in predictors]
    nodes = np.concatenate(trees)
    output_of_node = np.repeat(np.arange(len(trees)) % outputs, [len(tree) for tree in trees])
    return join_trees(
        "boosting",
        [_children(tree) for tree in trees],
        nodes["feature_idx"],
        nodes["num_threshold"].copy(),
        np.eye(outputs)[output_of_node] * nodes["value"][:, None],
        estimator._baseline_prediction.ravel(),
    )


def _children(tree: np.ndarray) -> Ints:
    return np.where(tree["is_leaf"][:, None], -1, np.column_stack([tree["left"], tree["right"]]).astype(np.int64))


def shortcut(sample: TrainingSet, held_out: Floats, context: Context) -> CandidateScorer:
    """The first rounds of a long fit are a shorter fit."""

    @cache
    def grown(depth: float, rounds: float) -> Trees:
        return export(fit(sample, {"depth": depth, "rounds": rounds}, context), sample)

    def scores(settings: Settings) -> Floats:
        trees = grown(settings["depth"], ROUNDS.high * np.ceil(settings["rounds"] / ROUNDS.high))
        return structs.replace(trees, roots=trees.roots[: int(settings["rounds"]) * len(trees.start)]).scores(held_out)

    return lambda batch: np.array([scores(settings) for settings in batch])


def _cost(rows: float, features: float, classes: int) -> tuple[float, float]:
    seconds = ROUNDS.default * (1 if classes == 2 else classes) * (3e-4 + 1e-9 * (rows + 3000) * features)
    return seconds, seconds / 3


BOOSTING = Learner(
    message("Gradient boosting"),
    message("Small decision trees are added one by one, each correcting those before it."),
    message("gradient-boosted trees with a learning rate of {rate}", rate=RATE),
    (
        Setting(ROUNDS, message("rounds"), message("Boosting rounds"), (1, 2000)),
        Setting(Dimension("depth", 1, 4, 3, step=1, whole=True), message("depth"), message("Tree depth"), (1, 16)),
    ),
    Budget(6, 4, 2),
    fit,
    export,
    Trees,
    _cost,
    shortcut,
)
