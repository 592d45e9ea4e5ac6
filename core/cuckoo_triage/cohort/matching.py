"""Reads new patients as a finished model expects them: for batch scoring, external validation and the form."""

from collections import Counter

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.cohort.choices import default_codebook
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.outcomes import row_classes
from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, message
from cuckoo_triage.reading.cells.values import row_values, text_values
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.conversions import reading_notes
from cuckoo_triage.reading.spelling import find_name, key, listing, name_key, number_text, tidy
from cuckoo_triage.reading.table import Cells, Table

_YEARS = {"y", "yr", "yrs", "year", "years", "岁", "年"}


class Matched(Struct, frozen=True):
    values: Floats  # rows x the model's predictors; NaN is unknown
    row_notes: tuple[tuple[Message, ...], ...]  # for each row, the values that could not be used
    absent: tuple[str, ...]  # the predictors that the file lacks, by name
    notes: tuple[Message, ...]  # about the file as a whole


def match_predictors(table: Table, predictors: tuple[Column, ...]) -> Matched:
    found = _match_names(table, predictors)
    if not found:
        raise Refusal(
            message(
                "None of the model's columns is in this file. It needs: {needed}. The file has: {names}.",
                needed=listing(column.name for column in predictors),
                names=listing(table.names),
            )
        )
    values = np.full((len(table), len(predictors)), np.nan)
    row_notes: list[tuple[Message, ...]] = [()] * len(table)
    unused: Counter[str] = Counter()
    for index, column in enumerate(predictors):
        if column.name in found:
            cells = table.cells[found[column.name]]
            by_text, reasons = _read(cells, column)
            values[:, index] = by_text[cells.places]
            for row in np.flatnonzero(np.isin(cells.places, list(reasons))).tolist():
                row_notes[row] += (reasons[cells.places[row]],)
                unused[column.name] += 1
    # In a row with nothing filled in, an unticked box is no answer either.
    values[np.all([table.cells[name].blank[table.cells[name].places] for name in found.values()], axis=0)] = np.nan
    absent = tuple(column.name for column in predictors if column.name not in found)
    notes = list(reading_notes(table, found.values()))
    if unused:
        counts = listing(f"{name} ({count:,})" for name, count in unused.items())
        notes.append(message("Values that the model cannot use were taken as unknown: {counts}.", counts=counts))
    return Matched(values, tuple(row_notes), absent, tuple(notes))


def _match_names(table: Table, columns: tuple[Column, ...]) -> dict[str, str]:
    """By exact name; then in any case and spacing; then by label. No column of the file serves twice."""
    found = {column.name: column.name for column in columns if column.name in table.cells}
    for spell in (
        lambda column: column.name,
        lambda column: column.title,
        lambda column: f"{column.title} ({column.unit})",
        lambda column: f"{column.name} ({column.unit})",
    ):
        wanted = {column.name: name_key(spell(column)) for column in columns if column.name not in found}
        taken = set(found.values())
        free = [(name_key(name), name) for name in table.names if name not in taken]
        claims, offers = Counter(wanted.values()), Counter(loose for loose, _name in free)
        offered = dict(free)
        found |= {name: offered[loose] for name, loose in wanted.items() if claims[loose] == offers[loose] == 1}
    return found


def _read(cells: Cells, column: Column) -> tuple[Floats, dict[int, Message]]:
    """Each distinct text's value, and the reason for each that cannot be used."""
    values, unusable = text_values(cells, column)
    if column.kind == "number" and _in_other_unit(cells.unit, column.unit):
        unusable, values = unusable | ~np.isnan(values), np.full(len(values), np.nan)
    places = np.flatnonzero(unusable).tolist()
    texts = (tidy(text)[:40] for text in cells.spelled(unusable))
    return values, {place: _reason(cells, column, place, text) for place, text in zip(places, texts, strict=True)}


def _in_other_unit(given: str, expected: str) -> bool:
    units = {key(given), key(expected)}
    return bool(given and expected) and len(units) > 1 and not units <= _YEARS


def _reason(cells: Cells, column: Column, place: int, text: str) -> Message:
    name = column.title
    if column.kind == "category":
        return message(
            "{name}: “{value}” is not a category that the model knows, so it counts as unknown.", name=name, value=text
        )
    if np.isnan(cells.numbers[place]):
        return message("{name}: “{value}” is not a number, so it counts as unknown.", name=name, value=text)
    if _in_other_unit(cells.unit, column.unit):
        return message(
            "{name}: “{value}” is not in {unit}, so it counts as unknown.", name=name, value=text, unit=column.unit
        )
    limits = ("…" if limit is None else number_text(limit) for limit in (column.low, column.high))
    return message(
        "{name}: {value} is outside the plausible range ({range}), so it counts as unknown.",
        name=name,
        value=text,
        range=" – ".join(limits),
    )


def match_outcome(table: Table, outcome: Outcome, codebook: Codebook) -> Ints:
    """Each row's class, after the same cut, merges and drops as in training; -1 where it has none."""
    column = codebook.column(outcome.name)
    found = _match_names(table, (column,))
    if not found:
        raise Refusal(
            message(
                "The file has no outcome column “{name}”. It has: {names}.",
                name=outcome.name,
                names=listing(table.names, 30),
            )
        )
    cells = table.cells[found[column.name]]
    classes, observed = row_classes(cells, column, codebook)
    places = np.array([outcome.classes.index(name) if name in outcome.classes else -1 for name in classes] + [-1, -1])
    # A file may also hold the finished classes, such as "urgent" for levels 1 and 2.
    names = dict(zip(outcome.classes, outcome.names, strict=True))
    finished = row_values(cells, Column(column.name, kind="category", levels=outcome.classes, names=names))
    is_finished = ~np.isnan(finished) & ((observed == -1) | (codebook.cut is not None))
    return np.where(is_finished, np.nan_to_num(finished), places[observed]).astype(np.int64)


def patient_id_column(table: Table, codebook: Codebook) -> str | None:
    """The model's patient ID if the file has it, or else a column that looks like one."""
    for column in (*codebook.with_role("patient_id"), *default_codebook(table).with_role("patient_id")):
        name = find_name(column.name, table.names)
        if name is not None and name not in {predictor.name for predictor in codebook.with_role("predictor")}:
            return name
    return None


def patient_ids(table: Table, codebook: Codebook) -> tuple[str, ...] | None:
    """Each row's ID as the file spells it, "" where it has none; None if the file has no ID column."""
    name = patient_id_column(table, codebook)
    if name is None:
        return None
    cells = table.cells[name]
    texts = ["" if blank else tidy(text) for text, blank in zip(cells.texts.to_pylist(), cells.blank, strict=True)]
    return tuple(texts[place] for place in cells.places.tolist())
