"""Models and lists of patients for the tests of the form, the batch and the files."""

import csv
import io
from functools import cache

import numpy as np
from msgspec import structs

from core.cohort.reading import read_table
from core.cohort.source import Upload
from core.evaluation.bedside import model_file_of
from core.model.entries import entries_of
from core.training.recipe import Recipe
from core.training.train import train
from tests.scores import quick_run

PASSPHRASE = "correct horse 电池"


@cache
def model_file(counts=(150, 50), learner="logistic"):
    """The record of performance is always logistic regression's, which spares the outer folds."""
    run = quick_run(counts)
    file = model_file_of(run)
    if learner == "logistic":
        return file
    return structs.replace(file, model=train(run.cohort, Recipe(learner, optimizer="none", inner_folds=2)).model)


class Formula:
    """Stands in for an ensemble: the event's risk is any function of the values."""

    def __init__(self, risk):
        self.risk = risk

    def risks(self, values):
        return np.column_stack([1 - self.risk(values), self.risk(values)])


def csv_of(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for record in records for name in record)))
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue().encode()


def records_of(model, values, observed=None):
    blank = dict.fromkeys((column.name for column in model.predictors), "")
    records = [blank | entries_of(model, patient) for patient in values]
    for record, index in zip(records, () if observed is None else observed, strict=False):
        record[model.outcome.name] = model.outcome.classes[index]
    return records


def table_of(records):
    return read_table(Upload("patients.csv", csv_of(records)))
