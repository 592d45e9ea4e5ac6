import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.file import read_codebook, write_codebook
from cuckoo_triage.errors import Refusal
from cuckoo_triage.reading.cells.formulas import guard, unguard
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.spelling import tidy
from tests.tables import workbook

WORDS = st.text("ab1 ,;=\\'\"+-@<血糖；", min_size=1, max_size=6).map(tidy).filter(bool)
SOME = st.lists(WORDS, max_size=3, unique=True).map(tuple)
NUMBERS = st.none() | st.floats(-1e9, 1e9)


@st.composite
def codebooks(draw):
    columns = []
    for index, name in enumerate(draw(st.lists(WORDS, min_size=1, max_size=3, unique=True))):
        levels = draw(SOME)
        names = {level: draw(WORDS) for level in levels[1:]}
        role, kind = "ignore" if index else "outcome", "category" if levels else "number"
        columns.append(Column(name, role, kind, draw(WORDS), draw(WORDS), levels, names, draw(SOME), draw(NUMBERS)))
    merged = draw(st.dictionaries(WORDS, WORDS, max_size=2))
    return Codebook(tuple(columns), draw(st.none() | WORDS), merged, draw(SOME), draw(NUMBERS), draw(st.booleans()))


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(codebooks())
def test_round_trip_and_no_formula(codebook):
    content = write_codebook(codebook)
    assert read_codebook(content) == codebook
    for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))):
        for cell in row:
            assert not cell.startswith(("=", "@"))
            assert not cell.startswith(("+", "-")) or set(cell) <= set("+-0123456789.,e%")


@given(st.text("'=-+@1a \t"))
@settings(derandomize=True, max_examples=100, database=None)
def test_the_guard_comes_off_exactly(text):
    assert unguard(guard(text)) == text


def test_as_a_clinician_saves_it():
    rows = [
        ["Column", "Role", "Kind", "Levels", "Missing", "Low"],
        ["疼痛", "Predictor", "", "1＝撕裂样；2=刀割样", "99, 999", ""],
        ["temp", "", "Number", "", "", "35,5"],
        ["mrn", "Patient ID", "id", "", "", ""],
    ]
    text = "\r\n".join(";".join(row) for row in rows)
    for content in (text.encode("gbk"), workbook(Sheet=rows)):
        pain, temperature, number = read_codebook(content).columns
        assert (pain.kind, pain.level_names, pain.missing_codes) == ("category", ("撕裂样", "刀割样"), ("99", "999"))
        assert (temperature.low, number.role) == (35.5, "patient_id")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("age,input,number,,,", "needs one of: predictor, outcome"),
        ("age,,number,ten,,", "“ten” for “age”"),
        ("age,,number,9,1,", "lowest plausible value is above"),
        ("age,,number,,,\nage,,number,,,", "“age” twice"),
        (",predictor,number,,,", "names no column"),
        ("a,outcome,,,,1; 2", "value=class"),
        ("a,outcome,,,,1=x\nb,,,,,2=x", "outcome's row only"),
        ("", "not a codebook"),
    ],
)
def test_mistakes_are_named(rows, cause):
    with pytest.raises(Refusal) as caught:
        read_codebook(f"column,role,kind,low,high,merge\n{rows}\n".encode())
    assert cause in str(caught.value.reason)


@pytest.mark.parametrize("typed", ["0，99", "0 99", "0; 99", "0, 99"])
def test_missing_codes_however_they_are_set_apart(typed):
    assert read_codebook(f'column,role,kind,missing\nsbp,predictor,number,"{typed}"\n'.encode()).columns[
        0
    ].missing_codes == ("0", "99")


@pytest.mark.parametrize("row", ["sbp;predictor;number;0,99;", "sbp;predictor;number;;1.500"])
def test_what_could_be_read_in_two_ways_is_refused(row):
    with pytest.raises(Refusal, match="could be"):
        read_codebook(f"column;role;kind;missing;high\n{row}\n".encode())
