"""A small simulated file whose words are all that users' text can be, and the choices made about it in a browser."""

import csv
import io

import numpy as np

from cuckoo_triage.cohort.building import build_cohort
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.reading import read_table
from cuckoo_triage.reading.source import ReadOptions, Upload

WORDS = ["=1+1", "<b>", "$_a_$", "> 65", "血糖"]
OUTCOME = "-it's $HOME `x` 诊断"
ROWS = 150


def awkward_upload(seed=0):
    rng = np.random.default_rng(seed)
    grade = rng.permutation(np.repeat([1, 2, 3, 4, 0], [30, 25, 80, 10, 5]))
    ill = np.isin(grade, (1, 2))
    columns = {
        "patient": [f"MRN{70000 + row // 2}" for row in range(ROWS)],
        "remark": [f"SECRET remark number {row} on this patient" for row in range(ROWS)],
        "doctor": rng.choice(["Dr SECRETA", "Dr SECRETB"], ROWS),
        "bed": [f"BED{row % 50}" for row in range(ROWS)],
        "=1+1": rng.normal(ill, 1).round(6),
        "<b>": np.where(rng.random(ROWS) < 0.1, 999, rng.normal(5 + ill, 1).round(6)),
        "$_a_$": rng.integers(1, 4, ROWS),
        "sex": rng.choice(WORDS[:2], ROWS),
        "> 65": rng.choice(WORDS, ROWS),
        "血糖": rng.normal(6 + ill, 1).round(6),
        OUTCOME: np.where(grade, grade.astype(str), ""),
    }
    text = io.StringIO()
    csv.writer(text).writerows([["Ward audit"], columns, *zip(*columns.values(), strict=True)])
    options = ReadOptions(encoding="gb18030", header_row=2)
    return Upload("-ward's 数据.csv", text.getvalue().encode("gb18030"), options)


def awkward_cohort():
    columns = (
        Column("patient", "patient_id", "id"),
        Column("remark", "ignore", "text"),
        Column("doctor", "ignore", "category"),
        Column("bed", kind="category"),
        Column("=1+1"),
        Column("<b>", missing_codes=("999",)),
        Column("$_a_$", kind="category", names={"1": "a;b", "2": "c=d"}),
        Column("sex", kind="category"),
        Column("> 65", kind="category"),
        Column("血糖", unit="mmol/L", low=0, high=50),
        Column(OUTCOME, "outcome", "category"),
    )
    merged = {"1": "=1+1", "2": "=1+1", "3": "<b>"}
    codebook = Codebook(columns, event="=1+1", merged=merged, dropped=("4",), simulated=True)
    return build_cohort(read_table(awkward_upload()), codebook)
