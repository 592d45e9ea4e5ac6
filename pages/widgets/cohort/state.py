"""The Cohort page's view of the workspace, and the one way in which it changes the codebook."""

from collections.abc import Callable

import streamlit as st

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import _
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.reading.table import Table
from cuckoo_triage.study.loaded import Loaded, reviewed
from cuckoo_triage.study.workspace import NO_COHORT
from pages.shell.session import workspace
from pages.widgets.shared.text import fail

MOST_UNDONE = 30


def loaded() -> Loaded:
    if (state := workspace().loaded) is None:
        raise Refusal(NO_COHORT)
    return state


def adopt(upload: Upload, table: Table, codebook: Codebook, earlier: tuple[Codebook, ...] = ()) -> None:
    workspace().load(reviewed(upload, table, codebook, earlier))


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
