"""The safe default codebook, and the changes to it that the page and the command line share."""

from msgspec import structs

from core.cohort.building import giveaways_of
from core.cohort.codebook import Codebook, Role
from core.cohort.fitting import fit_codebook
from core.cohort.outcomes import has_many_values
from core.cohort.table import Cells, Table
from core.cohort.values import found_levels
from core.cohort.vocabulary import names_later_event, names_outcome, names_patient_id, names_person
from core.errors import Refusal


def default_codebook(table: Table) -> Codebook:
    """Numbers and categories predict. Identifiers, dates, free text and empty columns stay out. No outcome yet."""
    columns = tuple(structs.replace(cells.column, role=_default_role(cells)) for cells in table.cells.values())
    return Codebook(columns).assigning("patient_id", _likely_patient_id(table))


def _default_role(cells: Cells) -> Role:
    return "predictor" if cells.column.kind in ("number", "category") and not cells.blank.all() else "ignore"


def _likely_patient_id(table: Table) -> list[str]:
    """One that repeats comes first: it is the one that keeps a patient on one side."""
    identifiers = [cells for cells in table.cells.values() if cells.column.kind == "id"]
    numbers = [cells for cells in identifiers if names_patient_id(cells.name)]
    people = [cells for cells in identifiers if names_person(cells.name)]
    explicit = [cells for cells in numbers if len(cells.name) > 2]  # a bare "id" may number the visits
    ranked = (*(c for c in numbers if c.repeats), *explicit, *(c for c in people if c.repeats), *numbers)
    return [cells.name for cells in ranked[:1]]


def likely_outcome(table: Table) -> str | None:
    """A column named like an outcome, or else the last, if it has few classes."""
    candidates = [cells for cells in reversed(table.cells.values()) if names_outcome(cells.name)]
    for cells in (*candidates, table.cells[table.names[-1]]):
        is_possible = cells.column.kind in ("number", "category") and not has_many_values(cells, cells.column)
        if is_possible and 2 <= len(found_levels(cells, cells.column)) <= 10:
            return cells.name
    return None


def with_outcome(table: Table, codebook: Codebook, name: str) -> Codebook:
    """Another column to predict. What stayed out only for giving the former one away comes back."""
    former = codebook.outcome
    if former is not None and former.name == name:
        return codebook
    if former is not None:
        leaks = [leak for leak in _certain_giveaways(table, codebook) if _default_role(table.cells[leak]) != "ignore"]
        cells = table.cells[former.name]
        is_later = names_later_event(former.name) or names_outcome(former.name)
        role = "ignore" if is_later else _default_role(cells)
        restored = structs.replace(former, role=role, kind=cells.column.kind)
        codebook = codebook.replacing(restored).assigning("predictor", leaks)
    return screened(table, Codebook(codebook.assigning("outcome", [name]).columns, simulated=codebook.simulated))


def with_classes(table: Table, codebook: Codebook, changed: Codebook) -> Codebook:
    """After a new merge, drop or cut: new giveaways go out, and those that the user put back stay in."""
    return screened(table, changed, spared=_certain_giveaways(table, codebook))


def with_patient_id(codebook: Codebook, name: str | None) -> Codebook:
    freed = codebook.assigning("ignore", (column.name for column in codebook.with_role("patient_id")))
    return freed.assigning("patient_id", [name] if name else [])


def screened(table: Table, codebook: Codebook, spared: tuple[str, ...] = ()) -> Codebook:
    return codebook.assigning("ignore", set(_certain_giveaways(table, codebook)) - set(spared))


def _certain_giveaways(table: Table, codebook: Codebook) -> tuple[str, ...]:
    try:
        giveaways = giveaways_of(table, fit_codebook(table, codebook))
    except Refusal:
        return ()  # there are no classes yet; building the cohort will say why
    return tuple(name for name, giveaway in giveaways.items() if giveaway.certain)
