"""What surrounds every page, and what a page says when it needs an earlier step."""

from importlib.util import find_spec
from pathlib import Path

import streamlit as st

from core.cohort.cohort import Cohort
from core.errors import Refusal
from core.evaluation.run import Run
from core.language import LANGUAGES, _
from pages.widgets.progress import show_jobs
from pages.widgets.session import workspace
from pages.widgets.text import fail, inform, note, plain

LOGO = str(Path(__file__).with_name("logo.svg"))


def show_page(pages: list["st.Page"]) -> None:
    # Our own icon comes first, or the browser would fetch the page's from Google.
    st.set_page_config(page_icon=LOGO, layout="wide", initial_sidebar_state=230)
    page = st.navigation(pages)
    st.set_page_config(f"{page.title} · Cuckoo Triage")
    st.logo(LOGO, size="large")
    with st.sidebar:
        _show_sidebar()
    page.run()


def _show_sidebar() -> None:
    work = workspace()
    if work.upload is not None:
        note(work.upload.filename)
    show_jobs()
    if find_spec("pages.widgets.saving"):
        from pages.widgets.saving import show_saving

        show_saving()
    st.session_state["language"] = work.language
    st.segmented_control(
        _("Language"),
        list(LANGUAGES),
        format_func=LANGUAGES.__getitem__,
        required=True,
        key="language",
        on_change=lambda: setattr(workspace(), "language", st.session_state["language"]),
        label_visibility="collapsed",
        width="stretch",
    )


def needs_cohort() -> Cohort:
    """The cohort; or else says where to get one, and ends the page."""
    work = workspace()
    if work.cohort is not None:
        return work.cohort
    inform(_("Load a cohort first.") if work.upload is None else _("Choose the cohort's outcome first."))
    st.page_link("pages/cohort.py", label=_("Go to Cohort"), icon=":material/arrow_forward:")
    st.stop()


def needs_run() -> Run:
    """The chosen run; or else says how to get one, and ends the page."""
    needs_cohort()
    work = workspace()
    if (run := work.run) is not None:
        return run
    if any(map(work.is_current, work.active_jobs)):
        inform(_("A model is being trained. This page fills in as soon as it is ready."))
    elif work.has_earlier_runs:
        inform(
            _("The cohort has changed since the last training. Train again, or undo the change to get those runs back.")
        )
    else:
        inform(_("Train a model first."))
    st.page_link("pages/train.py", label=_("Go to Train"), icon=":material/arrow_forward:")
    st.stop()


def simulated_badge(simulated: bool) -> None:
    if simulated:
        st.badge(
            _("Simulated data"),
            icon=":material/science:",
            color="orange",
            help=plain(_("These patients were made by a program. Nothing learned from them applies to real ones.")),
        )


def show_fault(error: Exception) -> bool:
    """In place of a traceback."""
    if isinstance(error, Refusal):
        fail(error.reason)
    else:
        with st.container(key=f"fault-{id(error)}"):
            fail(
                _(
                    "This part of the page failed because of a fault in this program ({fault}). Your work is still here.",
                    fault=type(error).__name__,
                )
            )
    return True
