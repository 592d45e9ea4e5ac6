"""Simulated hospitals whose patients differ in how often they die, and in nothing else that is recorded."""

from functools import cache

import numpy as np
import pandas as pd
from msgspec import structs
from scipy.special import expit

from cuckoo_triage.cohort.loading import load_cohort
from cuckoo_triage.evaluation.bedside import model_file_of
from cuckoo_triage.evaluation.nested import evaluate
from cuckoo_triage.training.recipe import Recipe
from tests.tables import upload_of

QUICK = Recipe("logistic", optimizer="none", folds=3, inner_folds=3)


def hospital(size, seed=0, shift=0.0, slope=1.0, older=0.0):
    rng = np.random.default_rng(seed)
    age, lactate, pulse = rng.normal(size=(3, size)) + np.array([[older], [0], [0]])
    died = rng.random(size) < expit(slope * (1.1 * age + 0.9 * lactate + 0.6 * pulse) - 1.5 + shift)
    columns = {"age": 60 + 8 * age, "lactate": 6 + lactate, "pulse": 90 + 12 * pulse, "died": died.astype(int)}
    return pd.DataFrame(columns).round(2)


def hospitals(sizes=(200, 160, 180, 150), seed=0):
    frames = [
        hospital(size, 100 * seed + at, (at % 3 - 1) * 1.2).assign(centre=f"H{at}") for at, size in enumerate(sizes)
    ]
    return pd.concat(frames, ignore_index=True)


def run_of(frame, **design):
    cohort = load_cohort(upload_of(frame), "died", site=design.get("site"), date=design.get("date"))
    return evaluate(cohort, structs.replace(QUICK, **design))


@cache
def sent_model():
    return model_file_of(run_of(hospital(3000)))
