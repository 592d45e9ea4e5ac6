"""k nearest neighbours (Cover and Hart, 1967)."""

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.language import message
from cuckoo_triage.model.scorers import Neighbours, log_shares, squared_distances
from cuckoo_triage.search.contract import Budget
from cuckoo_triage.search.space import Dimension, Settings
from cuckoo_triage.training.learners.contract import Context, Estimator, Learner, Trial
from cuckoo_triage.training.steps.resampling import Sample

JITTER = 1e-3


def table(sample: Sample) -> Floats:
    """Nudged, so that no two rows tie: rounding would otherwise pick other neighbours for a batch than for one."""
    return sample.features + np.random.default_rng(0).uniform(-JITTER, JITTER, sample.features.shape)


def fit(sample: Sample, settings: Settings, context: Context) -> Estimator:
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(_count(sample, settings), algorithm="brute").fit(table(sample), sample.observed)


def export(estimator: Estimator, sample: Sample) -> Neighbours:
    return Neighbours(table(sample), _votes(sample), estimator.n_neighbors)


def shortcut(sample: Sample, held_out: Floats, context: Context) -> Trial:
    """One ranking of the neighbours serves every k."""
    ranking = squared_distances(held_out, table(sample)).argsort(axis=1)
    votes = _votes(sample)

    def trial(batch: list[Settings]) -> Floats:
        counts = np.array([_count(sample, settings) for settings in batch])
        tallies = votes[ranking[:, : counts.max()]].cumsum(axis=1)[:, counts - 1].transpose(1, 0, 2)
        return log_shares(tallies / tallies.sum(axis=-1, keepdims=True))

    return trial


def _count(sample: Sample, settings: Settings) -> int:
    return min(int(settings["neighbours"]), max(len(sample.observed) // 2, 1))


def _votes(sample: Sample) -> Floats:
    return np.eye(sample.classes)[sample.observed] * sample.weights[:, None]


def _cost(rows: float, features: float, classes: int) -> tuple[float, float]:
    return 0.002 + rows**2 * (2e-9 + 1e-11 * features), 1e-6 * rows


KNN = Learner(
    message("Nearest neighbours"),
    message("Asks what happened to the most similar past patients (k-NN)."),
    (Dimension("neighbours", 3, 128, 25, whole=True),),
    Budget(8, 8, 3),
    fit,
    export,
    _cost,
    shortcut,
    holds_rows=True,
)
