"""The one step from inputs to predictors, for the cohort, a list and the form alike."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from msgspec import structs

from cuckoo_triage.arrays import Floats
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.cells.numerals import LARGEST
from cuckoo_triage.reading.cells.values import row_values
from cuckoo_triage.reading.column import Column, Derivation
from cuckoo_triage.reading.spelling import listing
from cuckoo_triage.reading.table import Cells, Table


@dataclass(frozen=True)
class Rule:
    inputs: int
    compute: Callable[..., Floats]  # from each input's values


RULES = {"difference": Rule(2, np.subtract), "ratio": Rule(2, np.divide)}


def check_derivation(name: str, derivation: Derivation) -> None:
    rule = RULES.get(derivation.rule)
    if rule is None or len(derivation.inputs) != rule.inputs:
        raise Refusal(
            message(
                "“{name}” cannot be worked out. Give a rule and its columns, as in “ratio: pulse; systolic”. "
                "The rules are: {rules}.",
                name=name,
                rules=listing(RULES),
            )
        )


def derive(column: Column, inputs: Mapping[str, Floats]) -> Floats:
    """A predictor's values from its inputs'. It is unknown where any of them is, or where the rule gives no number."""
    if column.derivation is None:
        return inputs[column.name]
    with np.errstate(all="ignore"):
        values = RULES[column.derivation.rule].compute(*(inputs[name] for name in column.inputs))
    return np.where(np.abs(values) < LARGEST, values, np.nan)


def with_derived(table: Table, columns: Iterable[Column]) -> Table:
    """The table with the derived ones among these columns after its own, so that the checks see them too."""
    by_name = {column.name: column for column in columns}
    added = {}
    for column in by_name.values():
        if column.derivation:
            inputs = {name: row_values(table.cells[name], by_name[name]) for name in column.inputs}
            added[column.name] = _cells_of(column, derive(column, inputs))
    return structs.replace(table, cells=table.cells | added) if added else table


def _cells_of(column: Column, values: Floats) -> Cells:
    numbers, places = np.unique(values, return_inverse=True)
    texts = pa.array(numbers, from_pandas=True).cast(pa.string()).fill_null("")
    return Cells(
        Column(column.name, derivation=column.derivation), texts, places.astype(np.int32), np.isnan(numbers), numbers
    )
