"""From what was typed into the form to a patient's values, read as a file's cells are."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, message
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.profile import Profile
from cuckoo_triage.reading.cells.numerals import Numerals, read_numerals
from cuckoo_triage.reading.cells.values import implausible, read_number
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.spelling import key, means_missing, number_text, tidy

Entries = Mapping[str, str]  # a predictor's name -> the text typed, or the level chosen


class Reading(Struct, frozen=True):
    values: Floats  # not to be scored while anything is refused
    refused: dict[int, Message]  # by predictor, as below
    cautions: dict[int, Message]


def read_entries(model: Model, entries: Entries) -> Reading:
    values = np.full(len(model.predictors), np.nan)
    refused: dict[int, Message] = {}
    cautions: dict[int, Message] = {}
    for index, column in enumerate(model.predictors):
        try:
            values[index], caution = _read(entries.get(column.name, ""), column)
        except Refusal as refusal:
            refused[index] = refusal.reason
        else:
            cautions |= {index: caution} if caution else {}
    for index in np.flatnonzero(unlike_cohort(model, values[None, :])[0]).tolist():
        cautions[index] = unlike_note(model.profiles[index])
    return Reading(values, refused, cautions)


def entries_of(model: Model, patient: Floats) -> dict[str, str]:
    return {
        column.name: column.levels[int(value)] if column.kind == "category" else number_text(value)
        for column, value in zip(model.predictors, patient, strict=True)
        if not np.isnan(value)
    }


def unlike_cohort(model: Model, values: Floats) -> Flags:
    """Rows x predictors: a number outside the cohort's range, or a category that nobody in it had."""
    unlike = ~np.isnan(values)
    for index, profile in enumerate(model.profiles):
        column = values[:, index]
        if profile.percentiles:
            unlike[:, index] = (column < profile.percentiles[0]) | (column > profile.percentiles[-1])
        else:
            unlike[:, index] &= ~np.isin(column, np.flatnonzero(profile.shares))
    return unlike


def unlike_note(profile: Profile) -> Message:
    if not profile.percentiles:
        return message("No patient in the cohort had this value, so the risk is less sure.")
    low, high = (f"{profile.percentiles[end]:.6g}" for end in (0, -1))
    return message("Outside the cohort's range ({low} to {high}), so the risk is less sure.", low=low, high=high)


def _read(text: str, column: Column) -> tuple[float, Message | None]:
    if column.kind == "category":
        return (column.levels.index(text) if text in column.levels else np.nan), None
    if means_missing(text):
        return np.nan, None
    numerals = read_numerals(pa.array([tidy(text)]), np.ones(1, np.int64), None)
    value = float(numerals.numbers[0])
    if any(key(code) == key(text) or read_number(code) == value for code in column.missing_codes):
        return np.nan, message("In this cohort {text} stands for “not measured”, so it counts as unknown.", text=text)
    _refuse_unusable(value, numerals, column)
    return value, message("Read as {value}.", value=number_text(value)) if numerals.conversions else None


def _refuse_unusable(value: float, numerals: Numerals, column: Column) -> None:
    if numerals.doubtful:
        raise Refusal(message("That comma could mark decimals or thousands. Use a point for decimals, and no comma."))
    if np.isnan(value):
        raise Refusal(message("This is not a number. Type one, or leave the field blank."))
    if numerals.unit and key(numerals.unit) != key(column.unit):
        raise Refusal(message("Type the number alone, in the unit that the cohort used."))
    if implausible(np.array(value), column):
        if column.low is not None and value < column.low:
            raise Refusal(message("Impossible: it cannot be below {low}.", low=number_text(column.low)))
        raise Refusal(message("Impossible: it cannot be above {high}.", high=number_text(column.high or 0.0)))
