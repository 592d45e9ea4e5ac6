"""The safe default codebook, and the changes to it that the page and the command line share."""

from collections.abc import Collection

from msgspec import structs

from cuckoo_triage.cohort.building import giveaways_of
from cuckoo_triage.cohort.codebook.cleaning import cleaned
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.dictionary import with_dictionary
from cuckoo_triage.cohort.codebook.file import read_codebook
from cuckoo_triage.cohort.codebook.fitting import fit_codebook
from cuckoo_triage.cohort.codebook.outcomes import has_many_values
from cuckoo_triage.cohort.codebook.roles import default_column, default_role, released, with_patient_id
from cuckoo_triage.cohort.meaning.patient_id import likely_patient_id
from cuckoo_triage.cohort.meaning.sites import likely_date, likely_sites
from cuckoo_triage.cohort.meaning.suggestions import with_suggested
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.cells.kinds import is_numeric
from cuckoo_triage.reading.cells.values import found_levels, row_values
from cuckoo_triage.reading.column import MAX_LEVELS, Column, Stage
from cuckoo_triage.reading.lexicon.names import (
    is_from_redcap,
    names_bookkeeping,
    names_identifier,
    names_later_event,
    names_outcome,
)
from cuckoo_triage.reading.spelling import key
from cuckoo_triage.reading.table import Cells, Table


def default_codebook(table: Table) -> Codebook:
    """Numbers and categories predict. Identifiers, sites, dates, free text and empty columns do not. No outcome yet."""
    codebook, patient_id = Codebook(tuple(map(default_column, table.cells.values()))), likely_patient_id(table)
    codebook = codebook.assigning("ignore", _bookkeeping(table))
    codebook = codebook.assigning("site", likely_sites(table)).assigning("date", filter(None, [likely_date(table)]))
    if patient_id is not None:
        if patient_id.derivation:
            codebook = codebook.replacing(Column(patient_id.inputs[0], "ignore", "id")).adding(patient_id)
        codebook = with_patient_id(table, codebook, patient_id.name)
    return with_suggested(table, codebook)


def _bookkeeping(table: Table) -> list[str]:
    """REDCap's record of which forms are complete, coded 0 to 2. Elsewhere a vaccination may be what is complete."""
    is_redcap = any(map(is_from_redcap, table.names))
    named = (cells for cells in table.cells.values() if names_bookkeeping(cells.name) and len(cells.texts) <= 4)
    return [cells.name for cells in named if is_redcap or (cells.name.endswith("_complete") and 2 in cells.numbers)]


def with_codebook_file(table: Table, codebook: Codebook, content: bytes) -> Codebook:
    """A codebook takes the place of every choice. A REDCap data dictionary only adds labels and levels."""
    return fit_codebook(table, with_dictionary(codebook, content) or read_codebook(content))


def _is_untouched(cells: Cells, column: Column) -> bool:
    """The user has changed nothing of it but perhaps its role and stage."""
    guesses = (cells.column, default_column(cells))
    return column in (structs.replace(guess, role=column.role, stage=column.stage) for guess in guesses)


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
            if leak not in table.cells or default_role(table.cells[leak]) != "ignore"
        ]
        cells = table.cells[former.name]
        is_later = names_later_event(former.name) or names_outcome(former.name)
        role = "ignore" if is_later else default_role(cells)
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
    # What was worked out from it would give it away.
    codebook = codebook.without([c.name for c in codebook.columns if c.derivation and name in c.inputs])
    codebook = codebook.staging("arrival", [name])
    return screened(table, Codebook(codebook.assigning("outcome", [name]).columns, simulated=codebook.simulated))


def with_classes(table: Table, codebook: Codebook, changed: Codebook) -> Codebook:
    """After a new merge, drop or cut: new giveaways go out, and those that the user put back stay in."""
    return screened(table, changed, spared=_certain_giveaways(table, codebook))


def optional_columns(codebook: Codebook) -> list[Column]:
    """Those that can be left out or put back: not free text, nor what a predictor is worked out from."""
    inputs = {name for column in codebook.with_role("predictor") for name in column.inputs}
    texts = free_text_columns(codebook)
    return [
        column
        for column in codebook.columns
        if column.role in ("predictor", "ignore")
        and (column.kind in ("number", "category") or not (column.derivation or column.name in inputs))
        and column not in texts
    ]


def with_left_out(table: Table, codebook: Codebook, names: Collection[str]) -> Codebook:
    back = [c.name for c in optional_columns(codebook) if c.role == "ignore" and c.name not in names]
    return fit_codebook(table, codebook.assigning("ignore", names).assigning("predictor", back))


def free_text_columns(codebook: Codebook) -> list[Column]:
    """Those that could be learned from: not a name, and not what other predictors are worked out from."""
    inputs = {name for column in codebook.columns if column.derivation for name in column.inputs}
    texts = (column for column in codebook.columns if column.kind == "text" and column.name not in inputs)
    return [c for c in texts if c.role == "predictor" or (c.role == "ignore" and not names_identifier(c.name))]


def with_text(table: Table, codebook: Codebook, names: Collection[str]) -> Codebook:
    """These columns, and no others, as free text to learn from."""
    for column in map(codebook.column, names):
        if column.role not in ("predictor", "ignore") or column.derivation or is_numeric(table.cells[column.name]):
            raise Refusal(
                message("“{name}” holds numbers or has another role, so it is no free text.", name=column.name)
            )
        codebook = codebook.replacing(structs.replace(column, kind="text"))
    former = [column.name for column in codebook.with_role("predictor") if column.kind == "text"]
    return fit_codebook(table, codebook.assigning("ignore", former).assigning("predictor", names))


def with_stage(table: Table, codebook: Codebook, stage: Stage, names: Collection[str]) -> Codebook:
    """A derived predictor is known when its inputs are, so they move together."""
    inputs = {name for column in codebook.columns if column.name in names for name in column.inputs}
    moved = set(names) if stage != "arrival" else {*names, *inputs}
    moved |= {
        column.name for column in codebook.columns if column.derivation and not set(names).isdisjoint(column.inputs)
    }
    return fit_codebook(table, codebook.staging(stage, moved))


def with_derivation(table: Table, codebook: Codebook, column: Column) -> Codebook:
    """One more derived predictor. If it gives the outcome away, it is left out as any other would be."""
    spared = _certain_giveaways(table, codebook)
    return screened(table, fit_codebook(table, codebook.adding(column)), spared)


def columns_between(codebook: Codebook, one: str, other: str) -> list[str]:
    """The predictors and columns left out, from one column to another in the file's order, both included."""
    names = [column.name for column in codebook.columns]
    first, last = sorted((names.index(one), names.index(other)))
    return [column.name for column in codebook.columns[first : last + 1] if column.role in ("predictor", "ignore")]


def with_column(table: Table, codebook: Codebook, column: Column) -> Codebook:
    """One row of the column review, edited. A new outcome or patient ID takes the place of the old."""
    former = codebook.column(column.name)
    if former.kind == column.kind == "number" and column.names and not (former.names or former.derivation):
        column = _category_if_all_named(table.cells[column.name], column)
    if former.role == "ignore" and column.kind in ("number", "category") and former.kind not in ("number", "category"):
        column = structs.replace(column, role="predictor")
    elif column.role == "predictor" and column.kind != former.kind and column.kind not in ("number", "category"):
        column = structs.replace(column, role="ignore")
    if column.stage != former.stage:
        codebook = with_stage(table, codebook, column.stage, [column.name])
        column = structs.replace(column, role=codebook.column(column.name).role)
    if former.role in ("patient_id", "site") and column.role != former.role and column.kind == former.kind:
        column = structs.replace(released(table, former), role=column.role)
    codebook = codebook.replacing(structs.replace(column, role=former.role))
    if column.role == "outcome":
        codebook = with_outcome(table, codebook, column.name)
    elif former.role == "outcome":
        codebook = Codebook(codebook.columns, simulated=codebook.simulated)
    if column.role == "patient_id":
        codebook = with_patient_id(table, codebook, column.name)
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
    """The user's choices, for the same columns read in another way."""
    columns = []
    for column, guess in zip(codebook.columns[: len(table.cells)], default_codebook(table).columns, strict=False):
        cells = old.cells[column.name]
        is_untouched = _is_untouched(cells, column)
        guess = table.cells[column.name].column if column.role == "outcome" else guess
        role = guess.role if column.role == default_role(cells) != guess.role != "patient_id" else column.role
        columns.append(structs.replace(guess if is_untouched else column, role=role, stage=column.stage))
    return structs.replace(codebook, columns=(*columns, *codebook.columns[len(columns) :]))  # derived ones follow


def screened(table: Table, codebook: Codebook, spared: tuple[str, ...] = ()) -> Codebook:
    return codebook.staging("afterwards", set(_certain_giveaways(table, codebook)) - set(spared))


def _certain_giveaways(table: Table, codebook: Codebook) -> tuple[str, ...]:
    try:
        giveaways = giveaways_of(table, fit_codebook(table, codebook))
    except Refusal:
        return ()  # there are no classes yet; building the cohort will say why
    return tuple(name for name, giveaway in giveaways.items() if giveaway.certain)
