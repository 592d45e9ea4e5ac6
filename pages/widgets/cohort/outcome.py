"""What to predict, and from what: the outcome with its classes and event, the patient ID, and the columns left out."""

from collections.abc import Callable

import streamlit as st
from msgspec import structs

from cuckoo_triage.cohort.choices import columns_between, with_classes, with_left_out, with_outcome
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.outcomes import class_names, dropping, has_many_values, merging
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.language import _
from cuckoo_triage.reading.cells.kinds import is_numeric
from cuckoo_triage.reading.spelling import listing
from cuckoo_triage.reporting.charts.cohort import class_balance
from cuckoo_triage.reporting.text.wording import whole
from cuckoo_triage.study.loaded import Loaded
from cuckoo_triage.training.recipe import Recipe
from pages.shell.session import bind, workspace
from pages.widgets.cohort.state import change
from pages.widgets.shared.chart import show_chart
from pages.widgets.shared.parts import STACK_WHEN_NARROW
from pages.widgets.shared.text import note, plain, refusals


def show_choices(state: Loaded) -> None:
    st.html(STACK_WHEN_NARROW)
    choices, balance = st.container(key="pair-cohort").columns(2, gap="medium")
    with choices:
        _show_outcome(state)
        # Always there, because a fold below it would close whenever it moved.
        with st.container():
            if state.cohort is not None:
                _show_event(state.cohort)
        if state.codebook.outcome is not None:
            _show_classes(state)
        _show_left_out(state)
        _show_block(state)
    if (cohort := state.cohort) is not None:
        with balance:
            exhibit = workspace().remember(("balance", cohort.fingerprint), lambda: class_balance(cohort))
            show_chart(exhibit, "cohort-balance")
        with choices:
            _show_start(cohort)


def _titles(state: Loaded) -> dict[str, str]:
    return {
        c.name: c.name if c.title.casefold() == c.name.casefold() else f"{c.label} ({c.name})"
        for c in state.codebook.columns
    }


def _show_outcome(state: Loaded) -> None:
    titles, outcome = _titles(state), state.codebook.outcome

    def keep(name: str | None) -> None:
        change(lambda table, codebook: codebook if name is None else with_outcome(table, codebook, name))

    st.selectbox(
        _("What to predict (outcome)"),
        list(titles),
        index=None if outcome is None else 0,
        format_func=titles.__getitem__,
        placeholder=_("Choose a column"),
        **bind("cohort-outcome", outcome and outcome.name, keep),
    )


def _show_event(cohort: Cohort) -> None:
    outcome = cohort.outcome
    if outcome.event is None:
        return
    labels = {
        name: plain(f"{title} (n = {whole(count)})")
        for name, title, count in zip(outcome.classes, outcome.names, cohort.class_counts, strict=True)
    }
    st.radio(
        _("Which class must not be missed (event)?"),
        list(labels),
        format_func=labels.__getitem__,
        horizontal=True,
        help=_("Usually the disease. Every risk, sensitivity and threshold is for this class."),
        **bind(
            "cohort-event",
            outcome.classes[outcome.event],
            lambda event: change(lambda _table, codebook: structs.replace(codebook, event=event)),
        ),
    )


def _reclass(make: Callable[[Codebook], Codebook]) -> None:
    change(lambda table, codebook: with_classes(table, codebook, make(codebook)))


def _show_classes(state: Loaded) -> None:
    codebook, column = state.codebook, state.codebook.outcome
    if column is None:
        return
    cells = state.table.cells[column.name]
    is_measurement = has_many_values(cells, column)
    needs_help = state.cohort is None or (is_measurement and codebook.cut is not None)
    with st.expander(_("Merge, drop or cut classes"), expanded=needs_help):
        if codebook.cut is None and not is_measurement:
            _show_merging(class_names(cells, codebook))
        if is_numeric(cells):
            st.number_input(
                _("Cut at a threshold"),
                value=None,
                format="%g",
                placeholder=_("No threshold"),
                help=_("Makes two classes: below this value, and at or above it."),
                **bind(
                    "cohort-cut",
                    codebook.cut,
                    lambda cut: _reclass(lambda old: Codebook(old.columns, cut=cut, simulated=old.simulated)),
                ),
            )
        if codebook.merged or codebook.dropped or codebook.cut is not None:
            st.button(
                _("Back to the file's own classes"),
                "cohort-reset-classes",
                on_click=_reclass,
                args=(lambda old: Codebook(old.columns, simulated=old.simulated),),
                type="tertiary",
                icon=":material/restart_alt:",
            )


def _show_merging(names: dict[str, str]) -> None:
    # Keyed by the classes, so that both fields are empty again after each change.
    picked, named = (f"cohort-{field}-{hash(tuple(names.items()))}" for field in ("classes", "merged-name"))
    chosen = st.multiselect(
        _("Classes to merge or drop"),
        list(names),
        format_func=names.__getitem__,
        key=picked,
        placeholder=_("Choose classes"),
        select_all=False,
    )

    # Both read the fields when clicked: `chosen` can be one quick click behind.
    def merge() -> None:
        classes = [value for value in names if value in st.session_state[picked]]
        name = st.session_state[named].strip() or " + ".join(names[value] for value in classes)
        change(lambda table, codebook: with_classes(table, codebook, merging(table, codebook, classes, name)))

    def drop() -> None:
        classes = st.session_state[picked]
        change(lambda table, codebook: with_classes(table, codebook, dropping(table, codebook, classes)))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            _("Name for the merged class"), key=named, placeholder=_("For example: urgent"), autocomplete="off"
        )
        st.button(_("Merge"), "cohort-merge", on_click=merge, disabled=not chosen)
        st.button(_("Drop"), "cohort-drop", on_click=drop, disabled=not chosen)


def _show_left_out(state: Loaded) -> None:
    codebook, titles = state.codebook, _titles(state)
    free = [column.name for column in codebook.columns if column.role != "outcome"]
    patient_id = next((column.name for column in codebook.with_role("patient_id")), None)
    left, right = st.columns([3, 2])
    left.multiselect(
        _("Columns left out"),
        [name for name in free if name != patient_id],
        format_func=titles.__getitem__,
        placeholder=_("None"),
        wrap=True,
        select_all=False,
        help=_("Leave out whatever would not yet be known when a new patient is triaged."),
        **bind(
            "cohort-left-out",
            [column.name for column in codebook.with_role("ignore")],
            lambda names: change(lambda table, old: with_left_out(table, old, names)),
        ),
    )
    right.selectbox(
        _("Patient ID"),
        free,
        index=None,
        format_func=titles.__getitem__,
        placeholder=_("None"),
        help=_("Rows with the same ID are kept together, so that nobody is both learned from and tested on."),
        **bind("cohort-patient-id", patient_id, lambda name: change(lambda _table, old: old.with_patient_id(name))),
    )


def _show_block(state: Loaded) -> None:
    """Outcomes and treatments tend to stand side by side, at the end of a file."""
    titles = _titles(state)
    names = list(titles)
    ends = [f"cohort-block-{end}-{hash(tuple(names))}" for end in ("from", "to")]

    def leave_out() -> None:
        first, last = (st.session_state[end] for end in ends)
        change(lambda _table, old: old.assigning("ignore", columns_between(old, first, last)))

    with st.expander(_("Leave out a block of columns"), type="compact"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            first = st.selectbox(_("From"), names, None, titles.__getitem__, ends[0], placeholder=_("Choose a column"))
            last = st.selectbox(_("To"), names, len(names) - 1, titles.__getitem__, ends[1])
            block = [] if first is None else columns_between(state.codebook, first, last)
            st.button(_("Leave out"), "cohort-leave-block", on_click=leave_out, disabled=not block)
        if block:
            note(_("Predictors in this block: {names}.", names=listing(block, 15)))


def _show_start(cohort: Cohort) -> None:
    outcome = cohort.outcome
    if outcome.event is None:
        label = _("Train to tell these classes apart")
    else:
        label = _("Train to predict {event}", event=outcome.label(outcome.event))
    if st.button(plain(label), "train-now", type="primary", icon=":material/play_arrow:", width="stretch"):
        with refusals():
            workspace().start([Recipe()])
            st.switch_page("pages/train.py")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        note(_("An SVM tuned by Cuckoo Search."))
        st.page_link(
            "pages/train.py", label=_("Choose another method"), icon=":material/tune:", query_params={"view": "recipe"}
        )
