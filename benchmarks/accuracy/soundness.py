"""Calibration after each resampler, shuffled outcomes, and what SMOTE before the split does to accuracy."""

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from msgspec import structs
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score

from benchmarks.cohorts import auc_of, print_row, tidy
from cuckoo_triage.evaluation.performance.reliability import reliability
from cuckoo_triage.evaluation.scored import scored
from cuckoo_triage.execution.pool import Pool
from cuckoo_triage.execution.running import run_all, started_pool
from cuckoo_triage.training.catalogue import RESAMPLERS
from cuckoo_triage.training.recipe import Recipe

CALIBRATED = ("copd", "pima", "mi_death")
SHUFFLES = 8


def calibration(pool: Pool) -> None:
    print("Default SVM: mean risk less prevalence, slope and AUC")
    print_row("", [cell for name in CALIBRATED for cell in (name, "slope", "AUC")])
    for resampling in RESAMPLERS:
        cells = []
        for run in run_all(pool, [(tidy(name), Recipe(resampling=resampling)) for name in CALIBRATED]):
            found = reliability(scored(run), run.cohort.outcome.concerns[0])
            cells += [found.mean_risk - found.prevalence, found.slope.value, auc_of(run)]
        print_row(resampling, cells)


def shuffled(pool: Pool) -> None:
    pima, rng = tidy("pima"), np.random.default_rng(0)
    cohorts = [structs.replace(pima, observed=rng.permutation(pima.observed)) for _ in range(SHUFFLES)]
    print_row(f"Pima shuffled {SHUFFLES} times", ["mean AUC", "least", "greatest"])
    for recipe in (Recipe(resampling="smote"), Recipe(resampling="knn-smote", select="rfe")):
        aucs = [auc_of(run) for run in run_all(pool, [(cohort, recipe) for cohort in cohorts])]
        print_row(f"{recipe.resampling}, select {recipe.select}", [np.mean(aucs), min(aucs), max(aucs)])


def leak() -> None:
    """The only place where the leaky protocol exists."""
    pima, rows = tidy("pima"), []
    for seed in range(3):
        fill, smote, forest = SimpleImputer(), SMOTE(random_state=seed), RandomForestClassifier(random_state=seed)
        folds = StratifiedKFold(5, shuffle=True, random_state=seed)
        protocols = [
            (forest, *smote.fit_resample(fill.fit_transform(pima.values), pima.observed)),
            (make_pipeline(fill, smote, forest), pima.values, pima.observed),
            (make_pipeline(fill, forest), pima.values, pima.observed),
        ]
        rows.append([cross_val_score(*protocol, cv=folds).mean() for protocol in protocols])
    print_row("SMOTE on Pima", ["before", "inside", "none"])
    print_row("default forest, accuracy", np.mean(rows, axis=0))


def main() -> None:
    with started_pool() as pool:
        calibration(pool)
        shuffled(pool)
    leak()


if __name__ == "__main__":
    main()
