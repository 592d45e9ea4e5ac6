"""Ridge multinomial regression, for what scikit-learn's does not do: counts of rows, and ordered levels."""

from typing import Any

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.metrics.levels import Urgency, steps_down
from cuckoo_triage.model.scoring.scorers import log_probabilities


def directions_of(classes: int, worst_first: Urgency) -> Floats:
    """Scores x classes. Two classes or ordered levels share one score, which is the log odds of each next level."""
    if not worst_first:
        return np.eye(classes)
    return (classes - 1 - steps_down(np.arange(classes), worst_first)).astype(float)[None, :]


def fit_softmax(
    matrix: Any, seen: Floats, closeness: float, directions: Floats, tolerance: float = 1e-9
) -> tuple[Floats, Floats]:
    """Weights as columns x scores, and each class's intercept. `seen` is each row's weight under each class."""
    from scipy.optimize import minimize

    size, totals = matrix.shape[1] * len(directions), seen.sum(axis=1, keepdims=True)
    across, prior = matrix.T, np.log(seen.sum(axis=0) + 0.5)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat[:size].reshape(-1, len(directions))
        logs = log_probabilities(matrix @ weights @ directions + flat[size:] + prior)
        errors = np.exp(logs) * totals - seen
        pulls = across @ (errors @ directions.T) + weights / closeness
        return float((weights**2).sum() / (2 * closeness) - (logs * seen).sum()), np.append(pulls, errors.sum(axis=0))

    options = {"maxiter": 200, "ftol": tolerance}
    best = minimize(loss, np.zeros(size + len(prior)), jac=True, method="L-BFGS-B", options=options).x
    return best[:size].reshape(-1, len(directions)), best[size:] + prior - prior.mean()
