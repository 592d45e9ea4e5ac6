"""The values that a number can plausibly take: from what is measured, or else from the cohort's own spread."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import structs

from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.lexicon.measures import Measure, Unit, measures_mentioned
from cuckoo_triage.reading.lexicon.units import factor_between
from cuckoo_triage.reading.spelling import key

REACH = 3  # times the cohort's range, beyond it: wide enough for the sickest patient


def measured_in(column: Column, percentiles: Sequence[float]) -> tuple[Measure, Unit] | None:
    """What the column measures and in which unit, where its name says so and its values agree."""
    median, low, high = percentiles[len(percentiles) // 2], percentiles[1], percentiles[-2]
    for measure in _mentioned(column.name, column.label):
        declared = [unit for unit in measure.units if unit.is_spelled(column.unit)]
        for unit in declared or [unit for unit in measure.units if unit.usual[0] <= median <= unit.usual[1]]:
            if unit.possible[0] <= low and high <= unit.possible[1] and (declared or not column.unit):
                return measure, unit
    return None


_mentioned = lru_cache(4096)(measures_mentioned)


def plausible_range(column: Column, percentiles: Sequence[float]) -> tuple[float, float]:
    """The codebook's limits where it gives them. The default ones hold every value of the cohort."""
    least, greatest = percentiles[0], percentiles[-1]
    measured = measured_in(column, percentiles)
    low, high = measured[1].possible if measured else _by_spread(least, percentiles[len(percentiles) // 2], greatest)
    low, high = min(low, least), max(high, greatest)
    return low if column.low is None else column.low, high if column.high is None else column.high


def with_plausible_range(column: Column, percentiles: Sequence[float]) -> Column:
    """The column as new patients are read by it: with both limits, and its unit if that can be told."""
    if not percentiles:
        return column
    measured, (low, high) = measured_in(column, percentiles), plausible_range(column, percentiles)
    return structs.replace(column, low=low, high=high, unit=column.unit or (measured[1].name if measured else ""))


def is_same_unit(column: Column, given: str) -> bool:
    spellings = (unit for measure in _mentioned(column.name, column.label) for unit in measure.units)
    if key(given) == key(column.unit) or factor_between(given, column.unit) == 1:
        return True
    return any(u.is_spelled(given) and u.is_spelled(column.unit) for u in spellings)


def _by_spread(least: float, median: float, greatest: float) -> tuple[float, float]:
    """A skewed value may go as far again, in ratio, as the cohort went from its median."""
    reach = REACH * ((greatest - least) or abs(greatest) or 1)
    low, high = least - reach, greatest + reach
    if least >= 0 < median:
        high = max(high, greatest * greatest / median)
    if least >= 0:
        is_count = least <= REACH and least == round(least)
        low = max(low, 0 if is_count else min(least / REACH, least * least / median))
    return _outwards(low, -1), _outwards(high, 1)


def _outwards(limit: float, direction: int) -> float:
    """Rounded away from the cohort, to two figures."""
    step = 10.0 ** (np.floor(np.log10(abs(limit))) - 1) if limit else 1.0
    return float(f"{direction * np.ceil(direction * limit / step) * step:.3g}") + 0.0
