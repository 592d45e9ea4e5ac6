"""Random forests (Breiman, 2001) and extremely randomised trees (Geurts et al., 2006)."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.language import message
from cuckoo_triage.model.scoring.scorers import Trees
from cuckoo_triage.search.contract import Budget
from cuckoo_triage.search.space import Dimension, Settings
from cuckoo_triage.training.learners.contract import CandidateScorer, Context, Estimator, Learner, Setting
from cuckoo_triage.training.steps.resampling import TrainingSet

TREES = 200
CANDIDATE_TREES = 50  # enough to rank candidates
MOST_ROWS = 5000  # drawn for each tree of a large cohort


def fit(
    sample: TrainingSet, settings: Settings, context: Context, trees: int = TREES, extra: bool = False
) -> Estimator:
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

    estimator = (ExtraTreesClassifier if extra else RandomForestClassifier)(
        trees,
        criterion="entropy",
        max_features=float(min(settings["breadth"] / np.sqrt(sample.features.shape[1]), 1)),
        min_samples_split=max(int(settings["node size"]), 2),
        random_state=context.seed,
    )
    if context.large:
        estimator.set_params(bootstrap=True, max_samples=min(MOST_ROWS, len(sample.observed)))
    return estimator.fit(sample.features, sample.observed, sample_weight=sample.weights if sample.weighted else None)


def export(estimator: Estimator, sample: TrainingSet) -> Trees:
    trees = [member.tree_ for member in estimator.estimators_]
    return join_trees(
        "forest",
        [np.column_stack([tree.children_left, tree.children_right]) for tree in trees],
        np.concatenate([tree.feature for tree in trees]),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([tree.value[:, 0] for tree in trees]) / len(trees),
        np.zeros(sample.classes),
    )


def join_trees(
    kind: str, children: list[Ints], features: Ints, thresholds: Floats, leaves: Floats, start: Floats
) -> Trees:
    """Numbers the nodes of separate trees in one sequence."""
    roots = np.cumsum([0, *map(len, children)], dtype=np.int64)[:-1]
    joined = np.vstack([np.where(own >= 0, own + root, -1) for own, root in zip(children, roots, strict=True)])
    return Trees(kind, roots, features.astype(np.int64), thresholds, joined.astype(np.int64), leaves, start)  # type: ignore[arg-type]


def shortcut(sample: TrainingSet, held_out: Floats, context: Context, extra: bool = False) -> CandidateScorer:
    """A fully grown forest, cut back, serves every node size."""
    from msgspec import structs

    @cache
    def grown(breadth: float) -> tuple[Trees, Ints]:
        forest = fit(sample, {"breadth": breadth, "node size": 2}, context, CANDIDATE_TREES, extra)
        return export(forest, sample), np.concatenate([member.tree_.n_node_samples for member in forest.estimators_])

    def scores(settings: Settings) -> Floats:
        trees, sizes = grown(settings["breadth"])
        children = np.where(sizes[:, None] < settings["node size"], -1, trees.children)
        return structs.replace(trees, children=children).scores(held_out)

    return lambda batch: np.array([scores(settings) for settings in batch])


def _cost(rows: float, features: float, classes: int) -> tuple[float, float]:
    tree = 4e-4 + 2.5e-7 * min(rows, MOST_ROWS) * np.sqrt(features)
    return TREES * tree, CANDIDATE_TREES * tree / 5


FOREST = Learner(
    message("Random forest"),
    message("Many decision trees vote, each grown on its own draw of the patients."),
    message("a random forest of {trees} trees", trees=TREES),
    (
        # Breadth is the number of features tried at a split, as a multiple of the square root of their number.
        Setting(
            Dimension("breadth", 0.5, 2, 1, step=1), message("breadth"), message("Breadth of each split"), (0.01, 100)
        ),
        Setting(
            Dimension("node size", 2, 64, 8, step=0.5, whole=True),
            message("node size"),
            message("Smallest node to split"),
            (2, 10_000),
        ),
    ),
    Budget(6, 4, 2),
    fit,
    export,
    Trees,
    _cost,
    shortcut,
    parallel_trees=True,
    when_large=message("The cohort is large, so each tree was grown on at most {rows} rows.", rows=MOST_ROWS),
)
EXTRA_TREES = replace(
    FOREST,
    title=message("Extra trees"),
    about=message("A forest whose trees split at random values, which smooths its risks."),
    in_methods=message("{trees} extremely randomised trees", trees=TREES),
    fit=partial(fit, extra=True),
    shortcut=partial(shortcut, extra=True),
)
