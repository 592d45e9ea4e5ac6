"""The file that a browser has loaded, with the choices made about it and the cohort that they give."""

from typing import TYPE_CHECKING

from msgspec import Struct

from cuckoo_triage.cohort.checks.findings import Finding
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message
from cuckoo_triage.reading.source import Upload

if TYPE_CHECKING:
    from cuckoo_triage.reading.table import Table


class Loaded(Struct, frozen=True, eq=False):
    upload: Upload
    table: "Table"
    codebook: Codebook
    cohort: Cohort | None  # None until the codebook makes one
    findings: tuple[Finding, ...] = ()
    obstacle: Message | None = None  # why there is no cohort
    earlier: tuple[Codebook, ...] = ()  # for Undo


def reviewed(upload: Upload, table: "Table", codebook: Codebook, earlier: tuple[Codebook, ...] = ()) -> Loaded:
    """The cohort that this codebook makes and what the checks find in it, or else the reason that it makes none."""
    from cuckoo_triage.cohort.building import review  # with pandas, which the first page need not wait for

    try:
        found = review(table, codebook)
    except Refusal as refusal:
        return Loaded(upload, table, codebook, None, obstacle=refusal.reason, earlier=earlier)
    return Loaded(upload, table, found.cohort.codebook, found.cohort, found.findings, earlier=earlier)
