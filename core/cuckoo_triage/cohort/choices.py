"""The safe default codebook, and the changes to it that the page and the command line share."""

from collections.abc import Collection

from msgspec import structs

from cuckoo_triage.cohort.building import giveaways_of
from cuckoo_triage.cohort.codebook.cleaning import cleaned
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.fitting import fit_codebook
from cuckoo_triage.cohort.codebook.outcomes import has_many_values
from cuckoo_triage.cohort.codebook.patient_id import likely_patient_id
from cuckoo_triage.errors import Refusal
from cuckoo_triage.reading.cells.values import found_levels, row_values, tick_box
from cuckoo_triage.reading.column import MAX_LEVELS, Column, Role
from cuckoo_triage.reading.lexicon.names import names_later_event, names_outcome
from cuckoo_triage.reading.spelling import key
from cuckoo_triage.reading.table import Cells, Table


def default_codebook(table: Table) -> Codebook:
    """Numbers and categories predict. Identifiers, dates, free text and empty columns stay out. No outcome yet."""
    return Codebook(tuple(map(_default_column, table.cells.values()))).with_patient_id(likely_patient_id(table))


def _default_column(cells: Cells) -> Column:
    column = tick_box(cells) or cells.column
    if column.kind == "number":
        column = cleaned(column, row_values(cells, column))
    return structs.replace(column, role=_default_role(cells))


def _is_untouched(cells: Cells, column: Column) -> bool:
    """The user has changed nothing of it but perhaps its role."""
    return column in (structs.replace(guess, role=column.role) for guess in (cells.column, _default_column(cells)))


def _default_role(cells: Cells) -> Role:
    return "predictor" if cells.column.kind in ("number", "category") and not cells.blank.all() else "ignore"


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
    if codebook.column(name).derivation:
        return fit_codebook(table, codebook.assigning("outcome", [name]))  # which refuses it, with the reason
    former = codebook.outcome
    if former is not None and former.name == name:
        return codebook
    if former is not None:
        leaks = [
            leak
            for leak in _certain_giveaways(table, codebook)
            if leak not in table.cells or _default_role(table.cells[leak]) != "ignore"
        ]
        cells = table.cells[former.name]
        is_later = names_later_event(former.name) or names_outcome(former.name)
        role = "ignore" if is_later else _default_role(cells)
        is_plain = (former.missing_codes, former.low, former.high, former.names) == (
            cells.column.missing_codes,
            None,
            None,
            cells.column.names,
        )
        restored = structs.replace(former, role=role, kind=cells.column.kind)
        if is_plain and restored.kind == "number":
            restored = cleaned(restored, row_values(cells, restored))
        codebook = codebook.replacing(restored).assigning("predictor", leaks)
    if _is_untouched(table.cells[name], codebook.column(name)):
        # An empty outcome is never guessed to be a no, nor a class 9 to be missing.
        codebook = codebook.replacing(table.cells[name].column)
    return screened(table, Codebook(codebook.assigning("outcome", [name]).columns, simulated=codebook.simulated))


def with_classes(table: Table, codebook: Codebook, changed: Codebook) -> Codebook:
    """After a new merge, drop or cut: new giveaways go out, and those that the user put back stay in."""
    return screened(table, changed, spared=_certain_giveaways(table, codebook))


def with_left_out(table: Table, codebook: Codebook, names: Collection[str]) -> Codebook:
    back = [column.name for column in codebook.with_role("ignore") if column.name not in names]
    return fit_codebook(table, codebook.assigning("ignore", names).assigning("predictor", back))


def columns_between(codebook: Codebook, one: str, other: str) -> list[str]:
    """The predictors from one column to another in the file's order, both included."""
    names = [column.name for column in codebook.columns]
    first, last = sorted((names.index(one), names.index(other)))
    return [column.name for column in codebook.columns[first : last + 1] if column.role == "predictor"]


def with_column(table: Table, codebook: Codebook, column: Column) -> Codebook:
    """One row of the column review, edited. A new outcome or patient ID takes the place of the old."""
    former = codebook.column(column.name)
    if former.kind == column.kind == "number" and column.names and not (former.names or former.derivation):
        column = _category_if_all_named(table.cells[column.name], column)
    if former.role == "ignore" and column.kind in ("number", "category") and former.kind not in ("number", "category"):
        column = structs.replace(column, role="predictor")
    elif column.role == "predictor" and column.kind != former.kind and column.kind not in ("number", "category"):
        column = structs.replace(column, role="ignore")
    if column.stage != former.stage and column.role in ("predictor", "ignore"):
        is_usable = column.stage != "afterwards" and column.kind in ("number", "category")
        was_wanted = former.role == "predictor" or former.stage == "afterwards"
        column = structs.replace(column, role="predictor" if is_usable and was_wanted else "ignore")
    codebook = codebook.replacing(structs.replace(column, role=former.role))
    if column.role == "outcome":
        codebook = with_outcome(table, codebook, column.name)
    elif former.role == "outcome":
        codebook = Codebook(codebook.columns, simulated=codebook.simulated)
    if column.role == "patient_id":
        codebook = codebook.with_patient_id(column.name)
    return fit_codebook(table, codebook.assigning(column.role, [column.name]))


def _category_if_all_named(cells: Cells, column: Column) -> Column:
    """Naming every code of a column says that they are codes."""
    named = {key(code) for code in column.names}
    is_coded = len(cells.texts) <= 4 * MAX_LEVELS and all(key(level) in named for level in found_levels(cells, column))
    return structs.replace(column, kind="category") if is_coded else column


def first_codebook(table: Table) -> Codebook:
    """What the page starts from: the defaults, with the likeliest outcome for the user to confirm."""
    outcome, codebook = likely_outcome(table), default_codebook(table)
    return codebook if outcome is None else with_outcome(table, codebook, outcome)


def carried_over(old: Table, codebook: Codebook, table: Table) -> Codebook:
    """The same file read in another way keeps the user's choices, if it still has the same columns."""
    if table.names != old.names:
        return first_codebook(table)
    columns = []
    for column, guess in zip(codebook.columns, default_codebook(table).columns, strict=False):
        cells = old.cells[column.name]
        is_untouched = _is_untouched(cells, column)
        guess = table.cells[column.name].column if column.role == "outcome" else guess
        role = guess.role if column.role == _default_role(cells) != guess.role != "patient_id" else column.role
        columns.append(structs.replace(guess if is_untouched else column, role=role))
    return structs.replace(codebook, columns=(*columns, *codebook.columns[len(columns) :]))  # derived ones follow


def screened(table: Table, codebook: Codebook, spared: tuple[str, ...] = ()) -> Codebook:
    return codebook.assigning("ignore", set(_certain_giveaways(table, codebook)) - set(spared))


def _certain_giveaways(table: Table, codebook: Codebook) -> tuple[str, ...]:
    try:
        giveaways = giveaways_of(table, fit_codebook(table, codebook))
    except Refusal:
        return ()  # there are no classes yet; building the cohort will say why
    return tuple(name for name, giveaway in giveaways.items() if giveaway.certain)
