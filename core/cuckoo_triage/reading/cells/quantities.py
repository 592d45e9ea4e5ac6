"""Brings a column's numbers into one unit, where that is certain."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.reading.cells.numerals import Numerals, matches
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.lexicon.measures import Measure, measure_named
from cuckoo_triage.reading.lexicon.names import names_age, names_duration, words
from cuckoo_triage.reading.lexicon.units import factor_between, is_time_unit
from cuckoo_triage.reading.spelling import key

_ELAPSED = r"^(?P<hours>\d{1,5}):(?P<minutes>[0-5]\d)(:(?P<seconds>[0-5]\d))?$"
_GESTATION = r"^(?P<weeks>[1-4]\d) ?\+ ?(?P<days>[0-6])$"


class Quantities(Struct, frozen=True):
    numbers: Floats  # for each distinct text; NaN where its unit could not be converted
    as_written: Floats  # the same, without the conversions that rest on the size of a bare number
    unit: str
    conversions: dict[str, int]


def in_one_unit(texts: pa.Array, counts: Ints, numerals: Numerals, declared: Column) -> Quantities:
    numbers, units = numerals.numbers.copy(), dict(numerals.units)
    tallies = Counter(_compounds(texts, counts, declared, numbers, units))
    measure = measure_named(declared.name)
    unit = _common_unit(units, counts, int(counts[~np.isnan(numbers)].sum()), declared)
    for place, typed in units.items():
        if key(typed) != key(unit):
            before, numbers[place] = numbers[place], converted(numbers[place], typed, unit, measure)
            tallies["mixed" if np.isnan(numbers[place]) else "converted"] += int(counts[place]) * (
                numbers[place] != before
            )
    by_size = _converted_by_size(numbers, counts, measure) if measure else numbers
    tallies["converted"] += int(counts[(by_size != numbers) & ~np.isnan(numbers)].sum())
    return Quantities(by_size, numbers, unit, {name: int(count) for name, count in tallies.items()})


def converted(value: float, source: str, target: str, measure: Measure | None = None) -> float:
    """The value in the other unit; NaN if nothing says how."""
    if factor := factor_between(source, target):
        return float(f"{value * factor:.12g}")
    one, other = (
        next((u for u in measure.units if u.is_spelled(name)), None) if measure else None for name in (source, target)
    )
    return float(f"{one.to(other, value):.6g}") if one and other else np.nan


def _compounds(
    texts: pa.Array, counts: Ints, declared: Column, numbers: Floats, units: dict[int, str]
) -> dict[str, int]:
    """Fills in 28+4 as weeks and days, and 27:45 as hours and minutes where it can be no time of day."""
    wordy = np.isnan(numbers)
    if wordy.sum() < 3 and not names_duration(declared.name):
        return {}
    is_elapsed = matches(texts, r"^(2[5-9]|[3-9]\d|\d{3,5}):[0-5]\d").any() or names_duration(declared.name)
    for pattern, sizes, unit in ((_GESTATION, (1, 1 / 7), "weeks"), (_ELAPSED, (60, 1, 1 / 60), "min"))[
        : 1 + is_elapsed
    ]:
        places = np.flatnonzero(matches(texts, pattern))
        if 2 * len(places) > wordy.sum():
            parts = pc.extract_regex(texts.take(places), pattern.replace("(:", "(?::")).to_pylist()
            numbers[places] = [np.dot([float(part or 0) for part in each.values()], sizes) for each in parts]
            units |= dict.fromkeys(places.tolist(), unit)
            return {"converted": int(counts[places].sum())}
    return {}


def _common_unit(units: dict[int, str], counts: Ints, filled: int, declared: Column) -> str:
    """The header's unit, or else the commonest that was typed. None where bare numbers may be in another."""
    if not units:
        return declared.unit
    cells: Counter[str] = Counter()
    for place, unit in units.items():
        cells[unit] += counts[place]
    commonest, in_name = cells.most_common(1)[0][0], words(declared.name).split()[-1:]
    for stated in (declared.unit, *in_name, "years" * names_age(declared.name)):
        if factor_between(commonest, stated):
            return next((unit for unit in cells if factor_between(unit, stated) == 1), stated)
    is_exception = is_time_unit(commonest) and cells.total() < filled / 2
    return "" if is_exception else commonest


def _converted_by_size(numbers: Floats, counts: Ints, measure: Measure) -> Floats:
    """A number that no patient could have in the column's unit, and that is usual in another: 99.2 among 36.9."""
    possible = [(unit.possible[0] <= numbers) & (numbers <= unit.possible[1]) for unit in measure.units]
    usual = [(unit.usual[0] <= numbers) & (numbers <= unit.usual[1]) & (numbers != 0) for unit in measure.units]
    main = int(np.argmax([counts[rows].sum() for rows in usual]))
    result = numbers.copy()
    if counts[np.any(usual, axis=0)].sum() > counts[~np.isnan(numbers)].sum() / 2:
        for unit, rows in zip(measure.units, usual, strict=True):
            for place in np.flatnonzero(rows & ~possible[main]):
                result[place] = float(f"{unit.to(measure.units[main], numbers[place]):.4g}")
    return result
