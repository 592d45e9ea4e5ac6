"""The default run against nested GridSearchCV (11 x 10) and Optuna (100 trials), both with SVC on all cores.

The peers get the same outer folds, bounds, class weights and kind of preprocessing. To their advantage, they
preprocess once for each outer fold, and train no final model.
"""

import time
import warnings
from collections.abc import Callable

import numpy as np
import optuna
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

from benchmarks.cohorts import OUTCOMES, auc_of, print_row, tidy, timed_run
from benchmarks.peers.plain import INNER, preprocessing
from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.execution.running import started_pool
from cuckoo_triage.metrics.auc import macro_auc
from cuckoo_triage.search.space import Settings
from cuckoo_triage.training.learners.svm import SVM
from cuckoo_triage.training.recipe import Recipe

TRIALS = 100


def svc(**settings: float) -> SVC:
    return SVC(class_weight="balanced", **settings)


def fitness(estimator: SVC, features: Floats, observed: Ints) -> float:
    margins = estimator.decision_function(features)
    return macro_auc(observed, margins if margins.ndim == 2 else np.column_stack([-margins, margins]))


def grid(features: Floats, observed: Ints, cores: int) -> Settings:
    points = {axis.name: np.geomspace(axis.low, axis.high, n) for axis, n in zip(SVM.space, (11, 10), strict=True)}
    search = GridSearchCV(svc(), points, scoring=fitness, cv=INNER, n_jobs=cores, refit=False)
    return search.fit(features, observed).best_params_


def tpe(features: Floats, observed: Ints, cores: int) -> Settings:
    def objective(trial: optuna.Trial) -> float:
        settings = {axis.name: trial.suggest_float(axis.name, axis.low, axis.high, log=True) for axis in SVM.space}
        return cross_val_score(svc(**settings), features, observed, scoring=fitness, cv=INNER).mean()

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, TRIALS, n_jobs=cores)
    return study.best_params


def nested(run: Run, tune: Callable[[Floats, Ints, int], Settings], cores: int) -> tuple[float, float]:
    """The pooled AUC and the seconds."""
    cohort, risks, started = run.cohort, np.empty_like(run.prediction.risks), time.perf_counter()
    for fold in run.folds:
        training, encoder = cohort.take(np.flatnonzero(run.fold_numbers != fold.number)), preprocessing(cohort)
        features = encoder.fit_transform(training.values)
        model = CalibratedClassifierCV(svc(**tune(features, training.observed, cores)), cv=INNER, ensemble=False)
        model.fit(features, training.observed)
        risks[fold.rows] = model.predict_proba(encoder.transform(cohort.values[fold.rows]))
    return macro_auc(cohort.observed, risks), time.perf_counter() - started


def main() -> None:
    warnings.simplefilter("ignore")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    print_row("", ["our AUC", "s", "grid AUC", "s", "Optuna AUC", "s", "grid/ours", "Optuna/ours"])
    rows = []
    with started_pool() as pool:
        for name in OUTCOMES:
            run, seconds = timed_run(pool, tidy(name), Recipe())
            rows.append(row := [auc_of(run), seconds, *nested(run, grid, pool.size), *nested(run, tpe, pool.size)])
            print_row(name, [*row, row[3] / seconds, row[5] / seconds])
    mean = np.mean(rows, axis=0)
    print_row("mean", [*mean, mean[3] / mean[1], mean[5] / mean[1]])


if __name__ == "__main__":
    main()
