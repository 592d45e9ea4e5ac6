"""Whole commands on the GUSTO registry: each learner beside LightGBM, and each job on a tenth of it and on all."""

import contextlib
import io
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from benchmarks.cohorts import print_row, public_file, seconds_of
from cuckoo_triage.cohort.loading import load_cohort
from cuckoo_triage.installation import SAMPLE_DATA
from cuckoo_triage.metrics.auc import macro_auc
from cuckoo_triage.training.folds import assign_folds

DEATH = "evaluate gusto.csv --outcome day30 --out out"
LEVEL = "evaluate ktas.csv --outcome expert_level --codebook ktas.codebook.csv --out out"
JOBS = {
    "default": f"{DEATH} --exclude regl --save-model svm.ctmodel",
    "with the report": f"{DEATH} --exclude regl --report",
    "16 sites": f"{DEATH} --site regl",
    "a comparator": f"{DEATH} --exclude regl --compare-with Killip",
    "six predictors": f"{DEATH} --exclude regl --max-predictors 6",
    "additive": f"{DEATH} --exclude regl --learner additive",
    "points": f"{DEATH} --exclude regl --learner points --save-model points.ctmodel",
    "export": "export points.ctmodel --out points.xlsx",
    "predict": "predict svm.ctmodel gusto.csv --out out/list.csv",
    "validate and update": "validate svm.ctmodel others.csv --out out --update updated.ctmodel",
    "levels and text": LEVEL,
}


def lightgbm_auc() -> float:
    cohort = load_cohort(public_file("raw/gusto.csv.gz"), "day30", exclude=["regl"])
    folds, risks = assign_folds(cohort, 5, 0), np.empty((len(cohort), 2))
    for held_out in (folds == fold for fold in range(5)):
        peer = LGBMClassifier(verbose=-1).fit(cohort.values[~held_out], cohort.observed[~held_out])
        risks[held_out] = peer.predict_proba(cohort.values[held_out])
    return macro_auc(cohort.observed, risks)


def write_files(gusto: pd.DataFrame, tenths: int) -> None:
    """`others.csv` and the larger KTAS are simulated, for timing only: real rows with their ages moved."""
    rng = np.random.default_rng(0)
    (part := gusto.sample(frac=tenths / 10, random_state=0).sort_index()).to_csv("gusto.csv", index=False)
    part.assign(age=part.age + rng.random(len(part))).to_csv("others.csv", index=False)
    ktas = pd.concat([pd.read_csv(SAMPLE_DATA / "ktas.csv", dtype=str, keep_default_na=False)] * tenths)
    ktas.assign(age=ktas.age.astype(float) + rng.random(len(ktas))).to_csv("ktas.csv", index=False)
    Path("ktas.codebook.csv").write_bytes((SAMPLE_DATA / "ktas.codebook.csv").read_bytes())


def main() -> None:
    os.environ["CUCKOO_TRIAGE_PASSPHRASE"] = "for timing only"
    gusto, seconds = pd.read_csv(io.BytesIO(public_file("raw/gusto.csv.gz").content), compression="gzip"), []
    print_row("Untuned LightGBM", ["", lightgbm_auc()], places=4)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for tenths in (1, 10):
            write_files(gusto, tenths)
            seconds.append([seconds_of(*job.split()) for job in JOBS.values()])
        print_row("Seconds", ["a tenth", "all", "times"])
        for name, small, large in zip(JOBS, *seconds, strict=True):
            print_row(name, [small, large, large / small], places=1)
        print_row("All of GUSTO", ["s", "AUC"])
        for learner in ("svm", "logistic", "forest", "boosting", "blend"):
            taken = seconds_of(*DEATH.split(), "--exclude", "regl", "--learner", learner)
            print_row(learner, [taken, json.loads(Path("out/summary.json").read_bytes())["auc"]], places=4)


if __name__ == "__main__":
    main()
