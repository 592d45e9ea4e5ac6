"""Does Cuckoo Search beat the other optimizers at equal budgets? The SVM, on the eight public cohorts."""

import numpy as np

from benchmarks.cohorts import OUTCOMES, auc_of, print_row, tidy
from cuckoo_triage.execution.running import run_all, started_pool
from cuckoo_triage.training.catalogue import OPTIMIZERS
from cuckoo_triage.training.recipe import Recipe

SEEDS = range(3)
POPULATION, GENERATIONS = 15, 5


def main() -> None:
    print(f"{POPULATION * (1 + 2 * GENERATIONS)} candidates a search, {len(SEEDS)} seeds; differences are from cuckoo")
    print_row("", ["inner AUC", "difference", "its SE", "outer AUC", "difference", "its SE", "fits"])
    reference = None
    with started_pool() as pool:
        for optimizer in OPTIMIZERS:
            recipes = [
                Recipe(optimizer=optimizer, population=POPULATION, generations=GENERATIONS, seed=s) for s in SEEDS
            ]
            runs = run_all(pool, [(tidy(name), recipe) for name in OUTCOMES for recipe in recipes])
            bests = [
                [t.search.generations[-1].best if run.candidates else np.nan for t in run.trainings] for run in runs
            ]
            scores = np.array([np.mean(bests, axis=1), [auc_of(run) for run in runs]])
            reference = scores if reference is None else reference
            gaps = scores - reference
            cells = np.column_stack(
                [scores.mean(axis=1), gaps.mean(axis=1), gaps.std(axis=1, ddof=1) / len(runs) ** 0.5]
            )
            print_row(optimizer, [*cells.ravel(), f"{np.mean([run.fits for run in runs]):.0f}"], places=4)


if __name__ == "__main__":
    main()
