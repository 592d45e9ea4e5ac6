import numpy as np
import pandas as pd
import pytest

from cuckoo_triage.cohort.codebook.file import read_codebook
from sample_data import make_chest_pain, make_copd
from sample_data.sheet import FOLDER


def codebook_of(name, folder=FOLDER):
    return read_codebook((folder / f"{name}.codebook.csv").read_bytes())


@pytest.mark.parametrize(("name", "maker"), [("chest_pain", make_chest_pain), ("copd", make_copd)])
def test_a_simulated_cohort_is_what_its_script_makes(name, maker, tmp_path):
    maker.main(tmp_path)
    pd.testing.assert_frame_equal(*(pd.read_csv(folder / f"{name}.csv") for folder in (tmp_path, FOLDER)))
    assert codebook_of(name, tmp_path) == codebook_of(name)


@pytest.mark.parametrize(
    ("name", "predictors", "counts", "simulated"),
    [
        ("pima", 8, [500, 268], False),
        ("thyroid", 5, [150, 35, 30], False),
        ("hypothyroid", 19, [3012, 151], False),
        ("ktas", 15, [26, 220, 487, 459, 75], False),
        ("heart", 13, [411, 509], False),
        ("chest_pain", 103, [405, 210, 120], True),
        ("copd", 26, [1795, 185], True),
    ],
)
def test_a_sample_has_its_published_size_and_fits_its_codebook(name, predictors, counts, simulated):
    table, codebook = pd.read_csv(FOLDER / f"{name}.csv", dtype=str), codebook_of(name)
    assert [column.name for column in codebook.columns] == list(table.columns)
    assert (len(codebook.with_role("predictor")), codebook.simulated) == (predictors, simulated)
    assert table[codebook.outcome.name].value_counts().sort_index().tolist() == counts
    for column in codebook.columns:
        known = set(table[column.name].dropna()) - set(column.missing_codes)
        if column.kind == "category":
            assert known == set(column.levels), column.name
        elif column.kind == "number":
            low, high = -np.inf if column.low is None else column.low, np.inf if column.high is None else column.high
            assert all(low <= float(value) <= high for value in known), column.name


def test_pima_declares_zero_missing_only_where_it_cannot_be_measured():
    table = pd.read_csv(FOLDER / "pima.csv")
    zeros = {c.name: (table[c.name] == 0).sum() for c in codebook_of("pima").columns if c.missing_codes == ("0",)}
    assert zeros == {"glucose": 5, "diastolic": 35, "skinfold": 227, "insulin": 374, "bmi": 11}
