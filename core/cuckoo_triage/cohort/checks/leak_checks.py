"""Checks for whatever would let a model see the answer: giveaways, identifiers, and one patient on both sides."""

from collections.abc import Iterator

import numpy as np

from cuckoo_triage.arrays import Ints
from cuckoo_triage.cohort.checks.findings import Finding, Remedy, Severity, leaving_out, putting_back
from cuckoo_triage.cohort.checks.giveaways import Giveaway
from cuckoo_triage.cohort.codebook.roles import with_patient_id
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.cohort.meaning.strongest import strongest
from cuckoo_triage.language import Message, message
from cuckoo_triage.reading.column import Role
from cuckoo_triage.reading.spelling import listing
from cuckoo_triage.reading.table import Table

LEAKS = ("giveaway", "afterwards", "id", "repeated_ids")  # codes of findings
MOST_STRONG = 5
_REASONS = {
    "value": message("This gives the outcome away almost perfectly."),
    "missingness": message("Whether this is filled in gives the outcome away."),
    "order": message("This follows the order of the rows, and the file is sorted by the outcome."),
    "one_sided": message("One value of this, or its being empty, settles the outcome, without a single exception."),
    "name": message("Going by its name, this is recorded after the moment of triage."),
    "class": message("This defines one of the classes."),
    "follower": message("This follows “{other}” closely, which is known only afterwards."),
    "outcomes": message("These close the file together with the outcome, as other outcomes do."),
    "days": message("These are repeated on later days, by when some patients have died or gone home."),
    "pair": message("Together with “{other}”, this gives the outcome away."),
    "recoding": message("This follows from “{other}”, which gives the outcome away."),
}
_KINDS = {
    "id": message("Identifiers were left out, because they say nothing about a new patient: {names}."),
    "date": message("Dates and times were left out: {names}."),
    "text": message("Free text was left out: {names}."),
}
_ROLES: dict[Role, Message] = {
    "site": message("The site is no predictor, so that the model can be used at another: {names}."),
    "date": message("The date of the visit is no predictor: {names}."),
    "comparator": message("The model is compared with these, which are no predictors: {names}."),
}
_KEPT = message("{names}: {reason} Unless it is known at the moment of triage, the model will look better than it is.")
_IDENTIFIERS = message("These look like identifiers, yet are used as predictors: {names}.")
_REPEATED = message(
    "Values of the identifier “{name}” repeat. If it marks a patient, make it the patient ID, so that nobody "
    "is both learned from and tested on."
)


def possible_leaks(cohort: Cohort) -> list[Message]:
    """The limitations that may inflate every figure, and so belong beside the AUC."""
    return [limitation.words for limitation in cohort.limitations if limitation.code in LEAKS]


def giveaway_findings(cohort: Cohort, giveaways: dict[str, Giveaway]) -> Iterator[Finding]:
    codebook = cohort.codebook
    alike: dict[tuple[Giveaway, str], list[str]] = {}
    for name, giveaway in giveaways.items():
        alike.setdefault((giveaway, codebook.column(name).role), []).append(name)
    for (giveaway, role), members in alike.items():
        names, reason = tuple(members), _reason(giveaway)
        if role == "ignore" and giveaway.certain:
            words = message("Left out: {names}. {reason}", names=listing(names, 12), reason=reason)
            yield Finding("giveaway", "handled", words, names, putting_back(codebook, names))
        elif role == "predictor":
            words = message(_KEPT.template, names=listing(names, 12), reason=reason)
            severity: Severity = "serious" if giveaway.certain else "warning"
            yield Finding("giveaway", severity, words, names, leaving_out(codebook, names))


def _reason(giveaway: Giveaway) -> Message:
    if giveaway.way == "value" and not giveaway.certain:
        return message("This predicts the outcome unusually well on its own.")
    if giveaway.way == "missingness" and not giveaway.certain:
        return message("Whether this is filled in says a great deal about the outcome.")
    if giveaway.way == "recoding" and not giveaway.partner:
        return message("This follows from the outcome itself.")
    return message(_REASONS[giveaway.way].template, other=giveaway.partner)


def left_out_findings(table: Table, cohort: Cohort, giveaways: dict[str, Giveaway]) -> Iterator[Finding]:
    codebook = cohort.codebook
    certain = {name for name, giveaway in giveaways.items() if giveaway.certain}
    inputs = {name for column in cohort.predictors for name in column.inputs}
    ignored = [column for column in codebook.with_role("ignore") if column.name not in certain | inputs]
    for role, words in _ROLES.items():
        if names := tuple(column.name for column in codebook.with_role(role)):
            yield Finding(f"{role}_role", "handled", message(words.template, names=listing(names)), names)
    for kind, words in _KINDS.items():
        if names := tuple(column.name for column in ignored if column.kind == kind):
            yield Finding(kind, "handled", message(words.template, names=listing(names, 30)), names)
    empty = tuple(column.name for column in ignored if table.cells[column.name].blank.all())
    if empty:
        yield Finding("empty", "handled", message("Empty columns were left out: {names}.", names=listing(empty)), empty)
    if names := tuple(column.name for column in ignored if column.kind not in _KINDS and column.name not in empty):
        words = message("Left out by choice, or not listed in the codebook: {names}.", names=listing(names, 30))
        yield Finding("ignored", "handled", words, names, putting_back(codebook, names))
    if names := tuple(
        c.name for c in cohort.predictors if table.cells[c.name].column.kind == "id" and c.kind != "text"
    ):
        words = message(_IDENTIFIERS.template, names=listing(names))
        yield Finding("id", "serious", words, names, leaving_out(codebook, names))


def text_findings(cohort: Cohort) -> Iterator[Finding]:
    if names := tuple(cohort.texts):
        words = message(
            "Free text is learned from: {names}. It must have been written by the moment of triage, since a diagnosis "
            "in it would give the outcome away.",
            names=listing(names),
        )
        yield Finding("free_text", "handled", words, names, leaving_out(cohort.codebook, names))


def strongest_finding(cohort: Cohort) -> Finding:
    ranked = list(strongest(cohort.predictors, cohort.values, cohort.observed).items())[:MOST_STRONG]
    words = message(
        "The strongest predictors on their own, by AUC: {names}. Check that each is known at the moment of triage.",
        names=listing(f"{name} ({auc:.2f})" for name, auc in ranked),
    )
    return Finding("strongest", "handled", words, tuple(name for name, _auc in ranked))


def grouping_findings(table: Table, cohort: Cohort, patients: Ints, copies: Ints) -> Iterator[Finding]:
    codebook = cohort.codebook
    ignored = (table.cells[c.name] for c in codebook.with_role("ignore") if c.kind == "id")
    repeated_ids = [cells.name for cells in ignored if cells.repeats]
    if (distinct := len(np.unique(patients))) < len(cohort):
        name = codebook.with_role("patient_id")[0].name
        words = message(
            "The {rows} rows come from {patients} patients, going by “{name}”. Each patient's rows stay in one fold.",
            rows=f"{len(cohort):,}",
            patients=f"{distinct:,}",
            name=name,
        )
        yield Finding("repeated_ids", "handled", words, (name,))
    elif repeated_ids:
        name = repeated_ids[0]
        words = message(_REPEATED.template, name=name)
        remedy = Remedy(message("Use as patient ID"), with_patient_id(table, codebook, name))
        yield Finding("repeated_ids", "warning", words, (name,), (remedy,))
    if (distinct := len(np.unique(copies))) < len(cohort):
        words = message(
            "Rows that are copies of another: {copies}, which leaves {distinct} distinct records. "
            "Copies stay in one fold, so none is tested on after being learned from.",
            copies=f"{len(cohort) - distinct:,}",
            distinct=f"{distinct:,}",
        )
        yield Finding("copies", "handled", words)
