"""Checks for whatever would let a model see the answer: giveaways, identifiers, and one patient on both sides."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Ints
from core.cohort.cohort import Cohort
from core.cohort.findings import Finding, Remedy, leaving_out, putting_back
from core.cohort.giveaways import Giveaway
from core.cohort.spelling import listing
from core.cohort.table import Table
from core.cohort.vocabulary import names_later_event
from core.language import Message, message

_KINDS = {
    "id": message("Identifiers were left out, because they say nothing about a new patient: {names}."),
    "date": message("Dates and times were left out: {names}."),
    "text": message("Free text was left out: {names}."),
}


def giveaway_findings(cohort: Cohort, giveaways: dict[str, Giveaway]) -> Iterator[Finding]:
    codebook = cohort.codebook
    alike: dict[tuple[Giveaway, str], list[str]] = {}
    for name, giveaway in giveaways.items():
        alike.setdefault((giveaway, codebook.column(name).role), []).append(name)
    for (giveaway, role), members in alike.items():
        names, reason = tuple(members), _reason(giveaway, listing(members, 12), cohort.outcome.name)
        if role == "ignore" and giveaway.certain:
            words = message("{reason} Left out of the model.", reason=reason)
            yield Finding("giveaway", "handled", words, names, putting_back(codebook, names))
        elif role == "predictor":
            words = message(
                "{reason} Unless this is known before the outcome is, the model will look better than it is.",
                reason=reason,
            )
            severity = "serious" if giveaway.certain else "warning"
            yield Finding("giveaway", severity, words, names, leaving_out(codebook, names))
    later = tuple(c.name for c in cohort.predictors if c.name not in giveaways and names_later_event(c.name))
    if later:
        words = message(
            "By their names, these may have been recorded after the moment of triage: {names}.", names=listing(later)
        )
        yield Finding("afterwards", "warning", words, later, leaving_out(codebook, later))


def _reason(giveaway: Giveaway, names: str, outcome: str) -> Message:
    match giveaway.way:
        case "value" if giveaway.certain:
            return message("Gives the outcome away almost perfectly: {names}.", names=names)
        case "value":
            return message("Predicts the outcome unusually well on its own: {names}.", names=names)
        case "missingness":
            return message("Gives the outcome away by whether it is filled in: {names}.", names=names)
        case "order":
            return message("Follows the row order of a file that is sorted by the outcome: {names}.", names=names)
        case "one_sided":
            return message("Has a value that settles the outcome without one exception: {names}.", names=names)
        case "pair":
            return message(
                "Gives the outcome away together with “{other}”: {names}.", names=names, other=giveaway.partner
            )
    if giveaway.partner:
        return message(
            "Follows from “{other}”, which gives the outcome away: {names}.", names=names, other=giveaway.partner
        )
    return message("Follows from the outcome “{outcome}” itself: {names}.", names=names, outcome=outcome)


def left_out_findings(table: Table, cohort: Cohort, giveaways: dict[str, Giveaway]) -> Iterator[Finding]:
    codebook = cohort.codebook
    certain = {name for name, giveaway in giveaways.items() if giveaway.certain}
    ignored = [column for column in codebook.with_role("ignore") if column.name not in certain]
    for kind, words in _KINDS.items():
        if names := tuple(column.name for column in ignored if column.kind == kind):
            yield Finding(kind, "handled", message(words.template, names=listing(names, 30)), names)
    if names := tuple(column.name for column in ignored if column.kind not in _KINDS):
        yield Finding("ignored", "handled", message("Also left out: {names}.", names=listing(names, 30)), names)
    if names := tuple(c.name for c in cohort.predictors if table.cells[c.name].column.kind == "id"):
        words = message("These look like identifiers, yet are used as predictors: {names}.", names=listing(names))
        yield Finding("id", "serious", words, names, leaving_out(codebook, names))


def grouping_findings(cohort: Cohort, patients: Ints, copies: Ints, repeated_ids: list[str]) -> Iterator[Finding]:
    codebook = cohort.codebook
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
        words = message(
            "Values of the identifier “{name}” repeat. If it marks a patient, make it the patient ID, so that nobody "
            "is both learned from and tested on.",
            name=name,
        )
        remedy = Remedy(message("Use as patient ID"), codebook.with_patient_id(name))
        yield Finding("repeated_ids", "warning", words, (name,), (remedy,))
    if (distinct := len(np.unique(copies))) < len(cohort):
        words = message(
            "Rows that are copies of another: {copies}, which leaves {distinct} distinct records. "
            "Copies stay in one fold, so none is tested on after being learned from.",
            copies=f"{len(cohort) - distinct:,}",
            distinct=f"{distinct:,}",
        )
        yield Finding("copies", "handled", words)
