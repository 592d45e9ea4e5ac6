"""Fits a codebook to a table: the same columns in the same order, each with a kind that a model can use."""

from msgspec import structs

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, message
from cuckoo_triage.reading.cells.kinds import is_numeric
from cuckoo_triage.reading.cells.values import with_levels
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.spelling import column_named, find_name, listing
from cuckoo_triage.reading.table import Cells, Table


def fit_codebook(table: Table, codebook: Codebook) -> Codebook:
    """A column that the codebook does not list is left out: deleting its row must not let it into the model."""
    listed: dict[str, Column] = {}
    spare = list(table.cells.keys() - {column.name for column in codebook.columns})
    for column in codebook.columns:
        name = column.name if column.name in table.cells else find_name(column.name, spare)
        if name is not None and name not in listed:
            listed[name] = structs.replace(column, name=name)
        elif column.role != "ignore":
            raise _not_in_file(column.name, table)
    columns = tuple(
        fit_column(cells, listed.get(name) or structs.replace(cells.column, role="ignore"))
        for name, cells in table.cells.items()
    )
    fitted = structs.replace(codebook, columns=columns)
    if len(outcomes := fitted.with_role("outcome")) > 1:
        raise Refusal(message("Only one column can be the outcome, not: {names}.", names=_names(outcomes)))
    if len(identifiers := fitted.with_role("patient_id")) > 1:
        raise Refusal(message("Only one column can be the patient ID, not: {names}.", names=_names(identifiers)))
    return fitted


def _names(columns: tuple[Column, ...]) -> Message:
    return listing(column.name for column in columns)


def _not_in_file(name: str, table: Table) -> Refusal:
    reason = message("Remove one of its two rows.")
    try:
        column_named(name, table.names)
    except Refusal as refusal:
        reason = refusal.reason
    return Refusal(message("The codebook's row “{name}” does not fit this file. {reason}", name=name, reason=reason))


def fit_column(cells: Cells, column: Column) -> Column:
    kind = column.kind
    if column.role == "patient_id":
        kind = "id"  # so that no ID is ever listed as a level
    elif column.role != "ignore" and kind not in ("number", "category"):
        kind = "number" if is_numeric(cells) else "category"
    if kind != "category":
        return structs.replace(column, kind=kind, levels=(), names=column.names if kind == "number" else {})
    # The reader has already found the levels of a column that nobody has edited.
    if cells.column.kind != kind or structs.replace(column, role=cells.column.role) != cells.column:
        column = with_levels(cells, column)
    return column if column.levels else structs.replace(column, kind="number")
