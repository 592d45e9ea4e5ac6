import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from cuckoo_triage.cohort.loading import load_cohort
from cuckoo_triage.errors import Refusal
from cuckoo_triage.reading import limits
from cuckoo_triage.reading.cells.values import row_values
from tests.tables import facts_of, table_of, upload_of, ward, workbook

WARD = ward(60)
CSV = WARD.to_csv(index=False)


def transport(folder):
    pyreadstat.write_xport(WARD, folder / "ward.xpt")
    return (folder / "ward.xpt").read_bytes()


def single_precision(_folder):
    content = io.BytesIO()
    WARD.astype({"lactate": np.float32}).to_stata(content, write_index=False)
    return content.getvalue()


WRITERS = {
    "xpt": transport,
    "dta": single_precision,
    "parquet": lambda _folder: WARD.astype({"lactate": np.float32}).to_parquet(),
    "csv.gz": lambda _folder: gzip.compress(CSV.encode()),
    "quoted.csv": lambda _folder: "".join(f'"{line}"\n' for line in CSV.splitlines()),
    "sas_zero.csv": lambda _folder: CSV.replace(",0\n", ",5.397605346934028e-79\n"),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_same_cohort(kind, tmp_path):
    cohort = load_cohort(upload_of(WRITERS[kind](tmp_path), f"ward.{kind}"), "died")
    clean = load_cohort(upload_of(CSV), "died")
    np.testing.assert_array_equal(cohort.values, clean.values)
    assert (cohort.observed.tolist(), cohort.codebook.event) == (WARD.died.tolist(), "1")


def archive():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        file.writestr("ward.csv", CSV)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "way_out"),
    [
        (gzip.compress(b"X\n\0\0\0\3" + bytes(40)), "write.csv"),
        (b"SQLite format 3\0" + bytes(90), "as CSV"),
        (archive(), "Unpack"),
    ],
    ids=["rds", "sqlite", "zip"],
)
def test_a_known_format_that_is_not_read_is_named(content, way_out):
    with pytest.raises(Refusal, match=f"not read: .*{way_out}"):
        table_of(content)


def test_a_compressed_file_is_held_to_the_same_limits():
    with pytest.raises(Refusal, match="MB"):
        table_of(gzip.compress(bytes((limits.MAX_MEGABYTES + 1) * 2**20), 1))


def test_formulas_that_were_never_calculated():
    with pytest.raises(Refusal, match="never calculated"):
        table_of(workbook(Data=[["a", "double"], *([n, f"=A{n + 1}*2"] for n in range(1, 9))]))


def test_hidden_rows_and_columns_are_counted_and_can_be_skipped():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Data=[list(WARD), *WARD.to_numpy().tolist()])))
    book.active.column_dimensions["B"].hidden = True
    for row in range(2, 12):
        book.active.row_dimensions[row].hidden = True
    book.save(content := io.BytesIO())
    used, skipped = table_of(content.getvalue()), table_of(content.getvalue(), hidden="skip")
    assert "Rows: 10. Columns: 1." in str(used.layout_notes[0])
    assert (len(used), len(skipped), "lactate" in skipped.names) == (60, 50, False)


def test_a_spreadsheet_duration_is_minutes():
    rows = [[n, pd.Timedelta(minutes=95 * n).to_pytimedelta()] for n in range(1, 31)]
    assert facts_of(table_of(workbook(Data=[["n", "x"], *rows])))["x"]["mean"] == 95 * 15.5


def events():
    rows = []
    for record, patient in enumerate(WARD.itertuples(), 1):
        shared = {"record_id": record, "redcap_data_access_group": "ab"[record % 2]}
        rows += [
            shared
            | {
                "redcap_event_name": "arrival",
                "age": patient.age,
                "sbp": patient.sbp,
                "race": patient.pain,
                "pain___1": record % 3 // 2,
                "intake_complete": 2,
            },
            shared | {"redcap_event_name": "evening", "sbp": patient.sbp + 1, "died": patient.died},
        ]
    return pd.DataFrame(rows)


DICTIONARY = [
    ["record_id", "text", "Record", ""],
    ["race", "radio", "Ancestry", "1, North | 2, South, coastal | 3, East"],
    ["pain", "checkbox", "Pain", "1, Chest"],
]


@pytest.mark.parametrize(
    "headings",
    [
        ["Variable / Field Name", "Field Type", "Field Label", "Choices, Calculations, OR Slider Labels"],
        ["field_name", "field_type", "field_label", "select_choices_or_calculations"],
    ],
)
def test_a_redcap_export_with_its_dictionary(headings):
    dictionary = pd.DataFrame(DICTIONARY, columns=headings).to_csv(index=False).encode()
    cohort = load_cohort(upload_of(events()), "died", codebook=dictionary)
    assert [column.title for column in cohort.predictors] == ["age", "sbp", "Ancestry", "Pain: Chest"]
    assert cohort.predictors[2].level_names == ("North", "South, coastal", "East")
    assert cohort.values[:, 1].tolist() == WARD.sbp.tolist() and cohort.observed.tolist() == WARD.died.tolist()
    assert [column.name for column in cohort.codebook.with_role("site")] == ["redcap_data_access_group"]


def test_a_redcap_event_can_be_chosen():
    cells = table_of(events(), redcap_event="evening").cells["sbp"]
    assert row_values(cells, cells.column).tolist() == (WARD.sbp + 1).tolist()
