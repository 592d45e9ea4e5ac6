"""The points score beside FasterRisk, and the additive model beside an Explainable Boosting Machine.

SMALL_PEERS_PYTHON names a Python that has `fasterrisk`, `interpret-core` and `numpy<2.3`.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from msgspec import structs

from benchmarks.cohorts import auc_of, print_row, tidy
from benchmarks.peers.asking import peer_result
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.execution.running import run_all, started_pool
from cuckoo_triage.training.catalogue import SMALL, usual_recipe
from cuckoo_triage.training.recipe import Recipe

NAMES = ("pima", "mi_death", "cad", "copd", "heart", "cervical")
RECIPES = {
    "points": SMALL,
    "points, forward": structs.replace(SMALL, optimizer="none"),
    "logistic, six": Recipe("logistic", "none", max_predictors=6),
    "additive": usual_recipe("additive"),
}
PEERS = {"FasterRisk": "points", "EBM": "additive"}
SHUFFLES = 3


def shuffled(cohort: Cohort, seed: int) -> Cohort:
    return structs.replace(cohort, observed=np.random.default_rng(seed).permutation(cohort.observed))


def fold_seconds(runs: tuple[Run, ...]) -> float:
    return sum(fold.training.seconds for run in runs for fold in run.folds)


def peer(name: str, run: Run) -> tuple[float, float]:
    cohort = {
        "values": run.cohort.values.tolist(),
        "is_category": [c.kind == "category" for c in run.cohort.predictors],
    }
    return peer_result(os.environ["SMALL_PEERS_PYTHON"], "small_models.py", run, peer=name, **cohort)


def main() -> None:
    print_row("AUC", [*NAMES, "mean", "CPU-s"])
    runs = {}
    with started_pool() as pool:
        for name, recipe in RECIPES.items():
            runs[name] = run_all(pool, [(tidy(each), recipe) for each in NAMES])
            aucs = list(map(auc_of, runs[name]))
            print_row(name, [*aucs, float(np.mean(aucs)), fold_seconds(runs[name])])
        noise = run_all(pool, [(shuffled(tidy(each), seed), SMALL) for each in NAMES for seed in range(SHUFFLES)])
        aucs = np.reshape(list(map(auc_of, noise)), (len(NAMES), -1)).mean(axis=1).tolist()
        print_row("points, shuffled", [*aucs, float(np.mean(aucs))])
        cores = pool.size
    if "SMALL_PEERS_PYTHON" not in os.environ:
        print("The peers were skipped: SMALL_PEERS_PYTHON is not set.")
        return
    for name, ours in PEERS.items():
        with ThreadPoolExecutor(cores) as threads:
            theirs, seconds = zip(*threads.map(peer, [name] * len(NAMES), runs[ours]), strict=True)
        print_row(name, [*theirs, float(np.mean(theirs)), sum(seconds)])
        print(f"{name} took {sum(seconds) / fold_seconds(runs[ours]):.1f} times as long for the same folds")


if __name__ == "__main__":
    main()
