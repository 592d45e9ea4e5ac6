"""Which column says whose row this is: by its name, or else by what its rows have in common."""

import numpy as np

from cuckoo_triage.cohort.grouping import patients
from cuckoo_triage.reading.cells.kinds import FEW
from cuckoo_triage.reading.cells.values import identities
from cuckoo_triage.reading.lexicon.names import names_age, names_patient_id, names_person, names_sex
from cuckoo_triage.reading.table import Cells, Table

LEADING = 5  # an ID that passes for a number or a category is looked for in the first columns only


def likely_patient_id(table: Table) -> str | None:
    """One that repeats comes first: it is the one that keeps a patient on one side."""
    identifiers = [cells for cells in table.cells.values() if cells.column.kind == "id"]
    numbers = [cells for cells in identifiers if names_patient_id(cells.name)]
    ranked = (
        *(cells for cells in numbers if cells.repeats),
        *_unnamed_ids(table),
        *(cells for cells in numbers if len(cells.name) > 2),  # a bare "id" may number the visits
        *(cells for cells in identifiers if names_person(cells.name) and cells.repeats),
        *numbers,
    )
    return ranked[0].name if ranked else None


def _unnamed_ids(table: Table) -> list[Cells]:
    """Codes whose repeats always agree on sex, or on age, are people, whatever the column is called."""
    sexes = [cells for cells in table.cells.values() if names_sex(cells.name)]
    ages = [cells for cells in table.cells.values() if names_age(cells.name)]
    return [
        cells
        for place, cells in enumerate(table.cells.values())
        if (cells.column.kind == "id" or (place < LEADING and _could_be_codes(cells))) and cells.repeats
        # A number that fixes the age may be the year of birth.
        if any(_fixes(cells, trait) for trait in (sexes if cells.column.kind == "number" else sexes + ages))
    ]


def _could_be_codes(cells: Cells) -> bool:
    if cells.column.kind == "date" or (~cells.blank).sum() <= FEW:
        return False
    if cells.column.kind != "number":
        return True
    known = cells.numbers[~np.isnan(cells.numbers)]
    return bool(not (known % 1).any() and 2 * len(known) > np.ptp(known))  # numbered one after another


def _fixes(cells: Cells, trait: Cells) -> bool:
    firsts = patients(identities(cells, cells.column))
    values = identities(trait, trait.column)
    later = np.flatnonzero((firsts != np.arange(len(firsts))) & (values >= 0) & (values[firsts] >= 0))
    agreed = values[later] == values[firsts[later]]
    if trait is cells or not len(later) or agreed.mean() < 0.98:
        return False
    shares = np.bincount(values[values >= 0]) / (values >= 0).sum()
    return bool(np.log(shares[values[later[agreed]]]).sum() < -20)  # far beyond chance
