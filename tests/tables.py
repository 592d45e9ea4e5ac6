"""Small files for the tests of reading and checking."""

import io

import numpy as np
import openpyxl
import pandas as pd

from cuckoo_triage.cohort.inspection import inspect
from cuckoo_triage.cohort.matching import match_predictors
from cuckoo_triage.reading.reading import read_table
from cuckoo_triage.reading.source import ReadOptions, Upload


def upload_of(content, name="cohort.csv", **options):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    return Upload(name, content.encode() if isinstance(content, str) else content, ReadOptions(**options))


def table_of(content, name="cohort.csv", **options):
    return read_table(upload_of(content, name, **options))


def facts_of(table):
    return {column["name"]: column for column in inspect(table)["columns"]}


def workbook(merges=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merges:
            sheet.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def ward(size=300, seed=0):
    """Simulated patients with nothing wrong in their file."""
    rng = np.random.default_rng(seed)
    died = (rng.random(size) < 0.25).astype(int)
    return pd.DataFrame(
        {
            "age": rng.normal(60 + 5 * died, 10).round().astype(int),
            "lactate": rng.lognormal(0.5 + 0.4 * died, 0.5).round(2),
            "sbp": rng.normal(130 - 8 * died, 15).round().astype(int),
            "sex": rng.choice(["female", "male"], size),
            "pain": rng.choice([1, 2, 3], size),
            "died": died,
        }
    )


def matched_to(table, predictors):
    return match_predictors(table, predictors, predictors)
