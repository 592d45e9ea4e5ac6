"""Whether an unlikely value would be an ordinary one in the cohort's unit."""

from collections.abc import Sequence

from msgspec import Struct

from cuckoo_triage.cohort.codebook.plausible import measured_in
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.lexicon.units import factor_between

PREFIXES = (1000, 100, 0.01, 0.001)  # between µg and mg, m and cm, or a fraction and a percentage


class Conversion(Struct, frozen=True):
    value: float  # in the cohort's unit
    source: str = ""  # the unit that it seems to have been typed in, where that can be named
    target: str = ""


def conversion_for(column: Column, spread: Sequence[float], value: float, typed_unit: str = "") -> Conversion | None:
    """The conversion to offer, if any. It is never made unasked."""
    if factor := factor_between(typed_unit, column.unit):
        return Conversion(_rounded(value * factor), typed_unit, column.unit)
    if not spread or column.derivation:
        return None
    if measured := measured_in(column, spread):
        measure, own = measured
        others = [unit for unit in measure.units if unit != own and (not typed_unit or unit.is_spelled(typed_unit))]
        options = [Conversion(_rounded(unit.to(own, value)), unit.name, own.name) for unit in others]
        if typed_unit:
            return next(iter(options), None)
        # The patient may be sicker than anyone in the cohort, so a value that is impossible as typed gets more room.
        is_possible = own.possible[0] <= value <= own.possible[1]
        low, high = (spread[1], spread[-2]) if is_possible else own.possible
    else:
        options = [] if typed_unit else [Conversion(_rounded(value * factor)) for factor in PREFIXES]
        low, high = spread[1], spread[-2]
    return next((option for option in options if low <= option.value <= high), None)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")
