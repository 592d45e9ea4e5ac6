"""The Cohort page's view of the workspace, and the one way in which it changes the codebook."""

from collections.abc import Callable

import streamlit as st

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.fitting import fit_codebook
from cuckoo_triage.cohort.codebook.roles import with_role
from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import _, message
from cuckoo_triage.reading.column import Role
from cuckoo_triage.reading.table import Table
from cuckoo_triage.study.loaded import Loaded, reviewed
from cuckoo_triage.study.workspace import NO_COHORT
from pages.shell.session import workspace
from pages.widgets.shared.text import fail

DRAWN = "cohort-drawn"


def loaded() -> Loaded:
    if (state := workspace().loaded) is None:
        raise Refusal(NO_COHORT)
    return state


def drawing() -> Loaded:
    """The state that this tab's widgets are about to show."""
    st.session_state[DRAWN] = id((state := loaded()).table)
    return state


def is_drawn() -> bool:
    return st.session_state.get(DRAWN) == id(loaded().table)


def titles_of(state: Loaded) -> dict[str, str]:
    columns = state.codebook.columns
    return {c.name: c.name if c.title.casefold() == c.name.casefold() else f"{c.label} ({c.name})" for c in columns}


def change(make: Callable[[Table, Codebook], Codebook], where: str = "choices", is_confirmed: bool = False) -> None:
    """For callbacks. A change that is refused leaves everything as it was, and is explained at `where`."""
    try:
        state = loaded()
        if not is_drawn():
            raise Refusal(message("Another cohort was loaded in another tab, so that change was not made."))
        codebook = make(state.table, state.codebook)
        is_guessed = state.is_guessed and not is_confirmed
        if (codebook, is_guessed) != (state.codebook, state.is_guessed):
            workspace().load(reviewed(state.upload, state.table, codebook, is_guessed))
    except Refusal as refusal:
        st.session_state[f"cohort-mistake-{where}"] = refusal.reason


def show_mistake(where: str) -> None:
    if reason := st.session_state.pop(f"cohort-mistake-{where}", None):
        fail(reason)


def show_undo() -> None:
    work = workspace()
    st.button(
        _("Undo"), "cohort-undo", on_click=work.undo, type="tertiary", icon=":material/undo:", disabled=not work.steps
    )


def give_role(role: Role, picked: list[str] | str | None) -> None:
    names = picked if isinstance(picked, list) else [picked] if picked else []
    change(lambda table, old: fit_codebook(table, with_role(table, old, role, names)))
