import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuckoo_triage.reading.cells.formulas import unguard
from cuckoo_triage.reporting.tables.spreadsheets import to_csv, to_xlsx

AWKWARD = ["=1+1", "<b>", "$_a_$", "> 65", "血糖", "@SUM(A1)", "-2+3", "{=1+1}", "http://a.example", "<r>x</r>", "007"]


def csv_rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode("utf-8-sig"), newline="")))


def test_csv_has_a_byte_order_mark_and_exact_numbers():
    frame = pd.DataFrame({"血糖": [-0.1234567890123456, np.nan], "n": [1, 2]})
    assert to_csv(frame) == "\ufeff血糖,n\r\n-0.1234567890123456,1\r\n,2\r\n".encode()


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_a_formula_in_a_csv_cell_or_header_is_marked_as_text(dtype):
    frame = pd.DataFrame({"=1+1": pd.Series(["=1+1", "@A1", "-2+3", "-2.5%", "++", "> 65"], dtype=dtype)})
    assert [row[0] for row in csv_rows(frame)] == ["'=1+1", "'=1+1", "'@A1", "'-2+3", "-2.5%", "++", "> 65"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("=+-@'\"\t\r\n,1a 血", min_size=1, max_size=6))
def test_any_text_can_be_read_back_from_csv_and_none_starts_a_formula(text):
    _header, (cell,) = csv_rows(pd.DataFrame({"a": [text]}))
    assert unguard(cell) == text
    assert cell.lstrip()[:1] not in ("=", "@")


def test_xlsx_cells_are_literal_text_or_real_numbers():
    frame = pd.DataFrame({"=2+2": AWKWARD, "n": [1.5, np.nan, *range(len(AWKWARD) - 2)]})
    sheet = openpyxl.load_workbook(io.BytesIO(to_xlsx({"a": frame})))["a"]
    assert [cell.value for cell in sheet["A"]] == ["=2+2", *AWKWARD]
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert not any(cell.hyperlink for cell in sheet["A"])
    assert [cell.value for cell in sheet["B"][:3]] == ["n", 1.5, None]


def test_any_titles_become_distinct_sheet_names():
    titles = ["a/b", "A:B", "x" * 40, "x" * 41, "''"]
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx({title: pd.DataFrame({"a": [1]}) for title in titles})))
    assert book.sheetnames == ["a b", "A B 2", "x" * 31, "x" * 29 + " 2", "Sheet"]


def test_an_index_of_names_is_written_and_one_that_counts_is_not():
    assert csv_rows(pd.DataFrame({"n": [1]}, pd.Index(["age"], name="column"))) == [["column", "n"], ["age", "1"]]
    assert csv_rows(pd.DataFrame({"n": [1]}, [7])) == [["n"], ["1"]]
