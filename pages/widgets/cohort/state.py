"""The Cohort page's view of the workspace, and the one way in which it changes the codebook."""

from collections.abc import Callable

import streamlit as st
from msgspec import Struct

from cuckoo_triage.cohort.building import review
from cuckoo_triage.cohort.checks.findings import Finding
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, _, message
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.reading.table import Table
from pages.shell.session import workspace
from pages.widgets.shared.text import fail

MOST_UNDONE = 30


class Loaded(Struct, frozen=True, eq=False):
    upload: Upload
    table: Table
    codebook: Codebook
    cohort: Cohort | None
    findings: tuple[Finding, ...] = ()
    obstacle: Message | None = None  # why there is no cohort
    earlier: tuple[Codebook, ...] = ()  # for Undo


def loaded() -> Loaded:
    work = workspace()
    if work.upload is None or work.table is None or work.codebook is None:
        raise Refusal(message("There is no cohort yet. Load one on the Cohort page."))
    state = work.form.get("cohort")
    if state is None or state.table is not work.table or state.codebook is not work.codebook:  # a study was opened
        state = work.form["cohort"] = _reviewed(work.upload, work.table, work.codebook, ())
        work.codebook = state.codebook
    return state


def _reviewed(upload: Upload, table: Table, codebook: Codebook, earlier: tuple[Codebook, ...]) -> Loaded:
    try:
        found = review(table, codebook)
    except Refusal as refusal:
        return Loaded(upload, table, codebook, None, obstacle=refusal.reason, earlier=earlier)
    return Loaded(upload, table, found.cohort.codebook, found.cohort, found.findings, earlier=earlier)


def adopt(upload: Upload, table: Table, codebook: Codebook, earlier: tuple[Codebook, ...] = ()) -> None:
    work, state = workspace(), _reviewed(upload, table, codebook, earlier)
    work.set_cohort(upload, table, state.codebook, state.cohort)
    work.form["cohort"] = state


def change(make: Callable[[Table, Codebook], Codebook], where: str = "choices") -> None:
    """For callbacks. A change that is refused leaves everything as it was, and is explained at `where`."""
    try:
        state = loaded()
        codebook = make(state.table, state.codebook)
        if codebook != state.codebook:
            adopt(state.upload, state.table, codebook, (*state.earlier, state.codebook)[-MOST_UNDONE:])
    except Refusal as refusal:
        st.session_state[f"cohort-mistake-{where}"] = refusal.reason


def show_mistake(where: str) -> None:
    if reason := st.session_state.pop(f"cohort-mistake-{where}", None):
        fail(reason)


def show_undo() -> None:
    def undo() -> None:
        state = loaded()
        if state.earlier:
            adopt(state.upload, state.table, state.earlier[-1], state.earlier[:-1])

    st.button(
        _("Undo"), "cohort-undo", on_click=undo, type="tertiary", icon=":material/undo:", disabled=not loaded().earlier
    )
