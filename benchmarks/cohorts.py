"""What the benchmarks share: the public cohorts, and running many recipes on all cores."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.cohort.loading import load_cohort
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.execution.pool import Pool
from cuckoo_triage.execution.running import run_on
from cuckoo_triage.metrics.auc import macro_auc
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.training.recipe import Recipe
from tests.cohorts import simulated_cohort

OUTCOMES = {
    "pima": "Outcome",
    "mi_death": "LET_IS",
    "cad": "Cath",
    "ktas": "KTAS_expert",
    "copd": "copd",
    "heart": "num",
    "hcv": "Category",
    "cervical": "Biopsy",
}


def public_file(name: str) -> Upload:
    if not (folder := os.environ.get("CUCKOO_TRIAGE_COHORTS")):
        raise SystemExit("Set CUCKOO_TRIAGE_COHORTS to the folder of public cohorts (see docs/benchmarks.md).")
    path = Path(folder) / name
    return Upload(path.name, path.read_bytes())


@cache
def tidy(name: str) -> Cohort:
    return load_cohort(public_file(f"tidy/{name}.csv"), OUTCOMES[name])


def auc_of(run: Run) -> float:
    return macro_auc(run.cohort.observed, run.prediction.risks)


def cpu_seconds(run: Run) -> float:
    return sum(training.seconds for training in run.trainings)


def timed_run(pool: Pool, cohort: Cohort, recipe: Recipe) -> tuple[Run, float]:
    """On the clock, with the workers' libraries loaded, as they are in the dashboard and for the peers."""
    run_on(pool, simulated_cohort((20, 20)), Recipe(recipe.learner, recipe.resampling, "none", folds=3, inner_folds=2))
    started = time.perf_counter()
    return run_on(pool, cohort, recipe), time.perf_counter() - started


def print_row(name: str, values: Sequence[float | str], places: int = 3) -> None:
    cells = (f"{value:>10}" if isinstance(value, str) else f"{value:10.{places}f}" for value in values)
    print(f"{name:<24}", *cells, flush=True)


def seconds_of(*arguments: object) -> float:
    """`cuckoo-triage`, from start to exit."""
    command, started = [Path(sys.executable).with_name("cuckoo-triage"), *arguments], time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def command_seconds(*options: object) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return seconds_of("evaluate", *options, "--out", folder)
