"""The form. What is typed lives in the workspace, so a field that is out of sight keeps its value."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from cuckoo_triage.language import _
from cuckoo_triage.model.bedside.advice import by_influence
from cuckoo_triage.model.bedside.entries import Reading, entries_of
from cuckoo_triage.model.bedside.reference import example_patient
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.profile import Profile
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.spelling import key
from cuckoo_triage.reporting.patient.wording import field_title
from cuckoo_triage.study.screen import Slot
from pages.shell.session import workspace
from pages.widgets.shared.parts import kept
from pages.widgets.shared.text import note, plain

FIRST = 10  # fields that are always in sight
FEW_MORE = 8  # are not worth a fold
PAUSE = "400ms"  # after typing, so that the answer follows without Enter
# As many fields to a row as fit. They fill it row by row, so that the Tab key moves as the eye does.
GRID = (
    '[class*="st-key-fields-"] {display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12rem, 100%), 1fr))}'
)
# A tablet opens its number pad, which has no minus sign, for the fields that need none.
KEYPAD = """<script>document.keypad ??= document.addEventListener("focusin", ({target}) => {
    if (target.matches('[class*="st-key-field-unsigned-"] input')) target.inputMode = "decimal"
}, true) ?? true</script>"""
FORM: "Slot[Form | None]" = Slot("patient", lambda: None)
EXAMPLES = Slot("examples", int)


@dataclass
class Form:
    predictors: tuple[Column, ...]
    entries: dict[str, str] = field(default_factory=dict)
    is_example: bool = False
    opened: set[int] = field(default_factory=set)  # folded fields that stay in sight
    # In every widget's key: a new patient gets new widgets, and no late keystroke can reach them.
    serial: str = field(default_factory=lambda: secrets.token_hex(4))


def current_form(model: Model) -> Form:
    """Values typed for other predictors mean nothing to this model, so it starts blank."""
    form = workspace().screen[FORM]
    return form if form and form.predictors == model.predictors else _start(model)


def show_form(model: Model, form: Form, reading: Reading) -> None:
    with st.container(horizontal=True):
        st.button(
            _("New patient"),
            key="new-patient",
            icon=":material/person_add:",
            on_click=workspace().screen.reset,
            args=(FORM,),
        )
        st.button(_("Fill with an example"), key="example", on_click=_fill_with_example, args=(model,))
    note(
        _(
            "Blank means unknown, not normal. A blank carries meaning, because the model learned from what was "
            "left unmeasured too: enter all that you know, normal findings included."
        )
    )
    order = by_influence(model)
    first = len(order) if len(order) <= FIRST + FEW_MORE else FIRST
    # Each part keeps the file's order, which is the clinic's own: pulse stays beside blood pressure.
    _show_fields(model, form, reading, sorted(order[:first]), "first")
    if order[first:]:
        _show_rest(model, form, reading, sorted(order[first:]))
    st.html(KEYPAD, unsafe_allow_javascript=True)


def _start(model: Model, entries: dict[str, str] | None = None) -> Form:
    form = Form(model.predictors, entries or {}, is_example=bool(entries))
    workspace().screen[FORM] = form
    workspace().screen.choices.update({"patient-search": "", "patient-why": None})
    return form


def _fill_with_example(model: Model) -> None:
    screen = workspace().screen
    screen[EXAMPLES] += 1
    _start(model, entries_of(model, example_patient(model, screen[EXAMPLES])))


def _show_rest(model: Model, form: Form, reading: Reading, rest: list[int]) -> None:
    filled = sum(bool(form.entries.get(model.predictors[index].name)) for index in rest)
    label = _("Find one of the other {count} predictors", count=len(rest))
    search = key(st.text_input(label, type="search", live=True, **kept("patient-search", "")) or "")
    everything = st.toggle(_("Show them all"), **kept("patient-all", False))
    note(_("Filled in among them: {filled} of {count}.", filled=filled, count=len(rest)))
    if search:
        shown = [index for index in rest if _is_found(search, model.predictors[index])]
        if not shown:
            note(_("None of them matches. The predictors that matter most are above."))
    else:
        # A refused value must be within reach, and must not vanish while it is being corrected.
        form.opened |= reading.refused.keys()
        shown = [index for index in rest if everything or index in form.opened]
    _show_fields(model, form, reading, shown, "rest")


def _is_found(search: str, column: Column) -> bool:
    return search in key(column.title) or search in key(column.name)


def _show_fields(model: Model, form: Form, reading: Reading, shown: list[int], part: str) -> None:
    grid = st.container(key=f"fields-{part}")
    for index in shown:
        with grid.container(gap="xxsmall"):
            _show_field(model, form, index)
            if index in reading.refused:
                st.markdown(f":small[:red[:material/error: **{plain(reading.refused[index])}**]]")
            elif index in reading.cautions:
                st.markdown(f":small[:orange[:material/warning:] {plain(reading.cautions[index])}]")


def _show_field(model: Model, form: Form, index: int) -> None:
    column, profile = model.predictors[index], model.profiles[index]
    kind = "unsigned" if profile.percentiles and profile.percentiles[0] >= 0 else "any"
    widget = f"field-{kind}-{index}-{form.serial}"

    def keep() -> None:
        form.entries[column.name] = st.session_state[widget] or ""

    # The form is the truth, even after another tab of this browser has changed it.
    entry = form.entries.get(column.name, "")
    if (st.session_state.get(widget) or "") != entry:
        st.session_state[widget] = entry or (None if column.kind == "category" else "")
    label = plain(field_title(column))
    shared: dict[str, Any] = {"key": widget, "on_change": keep, "placeholder": _hint(profile)}
    if column.kind == "category":
        st.selectbox(label, column.levels, index=None, format_func=_choices(column).__getitem__, **shared)
    else:
        st.text_input(label, live=PAUSE, autocomplete="off", max_chars=40, **shared)


def _choices(column: Column) -> dict[str, str]:
    """The browser tells choices apart by their names, so a name that two codes share gets its code."""
    names = column.level_names
    return {
        level: name if names.count(name) == 1 else f"{name} ({level})"
        for level, name in zip(column.levels, names, strict=True)
    }


def _hint(profile: Profile) -> str:
    """The range shows which unit is meant. A help button for it would double the stops of the Tab key."""
    if not profile.percentiles:
        return _("unknown")
    low, high = (f"{profile.percentiles[end]:.6g}" for end in (0, -1))
    return _("unknown (cohort: {low} to {high})", low=low, high=high)
