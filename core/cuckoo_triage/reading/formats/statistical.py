"""SPSS, Stata and SAS files, with what they declare about their variables."""

import io
from itertools import chain
from typing import Any

import numpy as np
from msgspec import structs

from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.formats.grid import Grid, cell_text, grid_of
from cuckoo_triage.reading.limits import MAX_ROWS, check_shape, check_size
from cuckoo_triage.reading.spelling import natural_order, number_text, tidy

UNREADABLE = message(
    "This SPSS, Stata or SAS file is damaged, or has another encoding. Save it again, or choose the encoding."
)


def read_statistical(content: bytes, encoding: str | None, kind: str) -> Grid:
    """`kind` completes the name of pyreadstat's function: sav, dta, sas7bdat or xport."""
    import pyreadstat

    read: Any = getattr(pyreadstat, f"read_{kind}")
    settings = {"encoding": encoding, "output_format": "dict"} | ({} if kind == "xport" else {"user_missing": True})
    try:
        about = read(io.BytesIO(content), metadataonly=True, **settings)[1]
        check_shape(about.number_rows or 0, about.number_columns, margin=0)
        check_size((about.number_rows or 0) * sum(about.variable_storage_width.values()))
        variables, about = read(io.BytesIO(content), row_limit=MAX_ROWS + 1, **settings)
    except Refusal:
        raise
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError):
        raise Refusal(UNREADABLE) from None
    for name, stored in about.readstat_variable_types.items():
        if stored == "float":
            variables[name] = [np.float32(value) if type(value) is float else value for value in variables[name]]
    check_shape(len(next(iter(variables.values()), ())), len(variables), margin=0)
    rows = (list(map(cell_text, row)) for row in zip(*variables.values(), strict=True))
    declared = tuple(_declared(name, values, about) for name, values in variables.items())
    return structs.replace(grid_of(chain([list(variables)], rows)), declared=declared)


def _declared(name: str, values: list[Any], about: Any) -> Column:
    missing = set(about.missing_user_values.get(name, ()))
    for span in about.missing_ranges.get(name, ()):
        if span["lo"] == span["hi"]:
            missing.add(span["lo"])
        else:
            missing.update(value for value in set(values) if value is not None and span["lo"] <= value <= span["hi"])
    labels = about.variable_value_labels.get(name, {})
    return Column(
        name,
        label=tidy(about.column_names_to_labels.get(name) or ""),
        names={_code(code): tidy(label) for code, label in labels.items() if code not in missing and tidy(label)},
        missing_codes=tuple(sorted(map(_code, missing), key=natural_order)),
    )


def _code(value: str | float) -> str:
    return tidy(value) if isinstance(value, str) else number_text(value)
