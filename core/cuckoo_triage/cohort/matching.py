"""Reads new patients as a finished model expects them: for batch scoring, external validation and the form."""

from collections import Counter

import numpy as np
import pyarrow.compute as pc
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.derived import derive
from cuckoo_triage.cohort.codebook.outcomes import row_classes
from cuckoo_triage.cohort.codebook.patient_id import likely_patient_id
from cuckoo_triage.cohort.codebook.plausible import is_same_unit
from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.cohort.gaps import Gaps
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, message
from cuckoo_triage.reading.cells.values import implausible, row_values, text_values
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.conversions import reading_notes
from cuckoo_triage.reading.lexicon.names import names_patient_id, names_person
from cuckoo_triage.reading.spelling import find_name, listing, name_key, number_text, says_not_done, tidy
from cuckoo_triage.reading.table import Cells, Table


class Matched(Struct, frozen=True):
    values: Floats  # rows x the model's predictors; NaN is missing
    gaps: Gaps
    row_notes: tuple[tuple[Message, ...], ...]  # for each row, the values that could not be used
    absent: tuple[str, ...]  # the inputs that the file lacks, by name
    notes: tuple[Message, ...]  # about the file as a whole


def match_predictors(table: Table, inputs: tuple[Column, ...], predictors: tuple[Column, ...]) -> Matched:
    """The file's patients as a model's predictors. Those carry their plausible ranges."""
    by_name = {column.name: column for column in (*inputs, *predictors)}
    found = _match_names(table, inputs)
    if not found:
        raise Refusal(
            message(
                "None of the model's columns is in this file. It needs: {needed}. The file has: {names}.",
                needed=listing(column.name for column in inputs),
                names=listing(table.names),
            )
        )
    read = {column.name: _Read.absent(len(table)) for column in inputs}
    read |= {name: _read(table.cells[own], by_name[name]) for name, own in found.items()}
    read |= {column.name: _derived(column, read) for column in predictors if column.derivation}
    parts = [read[column.name] for column in predictors]
    values, *gaps = (
        np.array([getattr(part, name) for part in parts]).T for name in ("values", *Gaps.__struct_fields__)
    )
    # In a row with nothing filled in, an unticked box is no answer either.
    values[np.all([table.cells[name].blank[table.cells[name].places] for name in found.values()], axis=0)] = np.nan
    row_notes: list[tuple[Message, ...]] = [()] * len(table)
    for part in read.values():
        for row, reason in part.reasons.items():
            row_notes[row] += (reason,)
    notes = list(reading_notes(table, found.values()))
    if unused := [f"{name} ({len(part.reasons):,})" for name, part in read.items() if part.reasons]:
        notes.append(
            message("Values that the model cannot use were taken as unknown: {counts}.", counts=listing(unused))
        )
    absent = tuple(column.name for column in inputs if column.name not in found)
    return Matched(np.ascontiguousarray(values), Gaps(*gaps), tuple(row_notes), absent, tuple(notes))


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


class _Read(Struct, frozen=True):
    """One column, row by row."""

    values: Floats
    empty: Flags
    said_not_done: Flags
    set_aside: Flags
    reasons: dict[int, Message]  # for the rows set aside

    @staticmethod
    def absent(rows: int) -> "_Read":
        return _Read(np.full(rows, np.nan), np.zeros(rows, bool), np.zeros(rows, bool), np.zeros(rows, bool), {})


def _read(cells: Cells, column: Column) -> _Read:
    values, unusable = text_values(cells, column)
    foreign = _in_other_unit(cells, column)
    values[foreign], said = np.nan, np.zeros(len(values), bool)
    wordy = np.isnan(values) & np.isnan(cells.numbers)
    said[wordy] = [says_not_done(text) for text in cells.spelled(wordy)]
    unusable = (unusable | foreign) & ~said
    texts = zip(np.flatnonzero(unusable).tolist(), cells.spelled(unusable), strict=True)
    reasons = {place: _reason(cells, column, place, tidy(text)[:40], foreign[place]) for place, text in texts}
    places = cells.places
    rows = np.flatnonzero(unusable[places]).tolist()
    empty = np.isnan(values) & ~unusable
    return _Read(
        values[places], empty[places], said[places], unusable[places], {row: reasons[places[row]] for row in rows}
    )


def _derived(column: Column, read: dict[str, _Read]) -> _Read:
    inputs = [read[name] for name in column.inputs]
    values = derive(column, {name: read[name].values for name in column.inputs})
    wrong = implausible(values, column)
    reasons = {row: _out_of_range(column, f"{values[row]:.4g}") for row in np.flatnonzero(wrong).tolist()}
    empty, said, set_aside = (
        np.any([getattr(each, name) for each in inputs], axis=0) for name in Gaps.__struct_fields__
    )
    return _Read(np.where(wrong, np.nan, values), empty, said, set_aside | wrong, reasons)


def _in_other_unit(cells: Cells, column: Column) -> Flags:
    """For each distinct text. Where the cohort's unit is not known, one typed beside only some numbers is suspect."""
    numeric = ~np.isnan(cells.numbers) & ~cells.blank
    if column.kind != "number" or not cells.unit or is_same_unit(column, cells.unit):
        return np.zeros(len(numeric), bool)
    typed = numeric & pc.match_substring(cells.texts, cells.unit, ignore_case=True).to_numpy(zero_copy_only=False)
    if typed.any() and (typed != numeric).any():
        return typed
    return numeric & bool(column.unit)


def _reason(cells: Cells, column: Column, place: int, text: str, is_foreign: bool) -> Message:
    name = column.title
    if column.kind == "category":
        return message(
            "{name}: “{value}” is not a category that the model knows, so it counts as unknown.", name=name, value=text
        )
    if np.isnan(cells.numbers[place]):
        return message("{name}: “{value}” is not a number, so it counts as unknown.", name=name, value=text)
    if is_foreign and column.unit:
        return message(
            "{name}: “{value}” is not in {unit}, so it counts as unknown.", name=name, value=text, unit=column.unit
        )
    if is_foreign:
        return message("{name}: “{value}” may be in another unit, so it counts as unknown.", name=name, value=text)
    return _out_of_range(column, text)


def _out_of_range(column: Column, text: str) -> Message:
    limits = ("…" if limit is None else number_text(limit) for limit in (column.low, column.high))
    return message(
        "{name}: {value} is outside the plausible range ({range}), so it counts as unknown.",
        name=column.title,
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
    """The model's patient ID if the file has it, or else a column that looks like an ID or a name."""
    own = [find_name(column.name, table.names) for column in codebook.with_role("patient_id")]
    named = [name for name in table.names if names_patient_id(name) or names_person(name)]
    used = {name_key(column.name) for column in codebook.inputs_of(codebook.with_role("predictor"))}
    return next(
        (name for name in (*own, likely_patient_id(table), *named) if name and name_key(name) not in used), None
    )


def patient_ids(table: Table, name: str | None) -> tuple[str, ...] | None:
    """Each row's entry in this column as the file spells it, "" where it has none."""
    if name is None:
        return None
    cells = table.cells[name]
    texts = ["" if blank else tidy(text) for text, blank in zip(cells.texts.to_pylist(), cells.blank, strict=True)]
    return tuple(texts[place] for place in cells.places.tolist())
