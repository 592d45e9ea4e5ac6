"""One patient: the answer beside the form, and the reasons under both."""

from datetime import datetime

import streamlit as st

from cuckoo_triage.language import _, joined
from cuckoo_triage.model.bedside.advice import by_influence, what_if
from cuckoo_triage.model.bedside.assessment import Answer, Assessment, assess
from cuckoo_triage.model.bedside.entries import Reading, read_entries
from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.model.model import Model
from cuckoo_triage.reporting.patient import wording as words
from cuckoo_triage.reporting.patient.card import STYLE, answer_card, refusal_card
from cuckoo_triage.reporting.patient.charts import contribution_chart, what_if_chart
from cuckoo_triage.reporting.patient.summary import patient_summary
from pages.widgets.patient.form import GRID, current_form, show_form
from pages.widgets.shared.chart import offer, show_chart
from pages.widgets.shared.parts import STACK_WHEN_NARROW, kept
from pages.widgets.shared.text import note, say, warn

MOST_LISTED = 12
# The answer stays in sight while a long form scrolls past it.
STICKY = """
@media (min-width: 641px) {
    [data-testid="stLayoutWrapper"]:has(> .st-key-patient-answer) {position: sticky; top: 4rem}
}
"""


def show_patient(file: ModelFile) -> None:
    model = file.model
    form = current_form(model)
    reading = read_entries(model, form.entries)
    assessment = None if reading.refused else assess(model, reading.values)
    st.html(f"<style>{STYLE}{STICKY}{GRID}</style>")
    left, right = st.columns(2, gap="medium")
    with left, st.container(key="patient-answer"):
        if assessment is None:
            st.html(refusal_card([model.predictors[index].title for index in reading.refused]))
        else:
            st.html(answer_card(file, assessment))
            _show_honesty(file, assessment, _cautions(model, reading, form.is_example))
    with right:
        show_form(model, form, reading)
    if assessment and assessment.answer:
        _show_reasons(model, assessment, assessment.answer)


def _cautions(model: Model, reading: Reading, is_example: bool) -> list[str]:
    cautions = [
        _("{title}: {caution}", title=model.predictors[index].title, caution=caution)
        for index, caution in reading.cautions.items()
    ]
    example = _("This form began as a made-up example. Choose New patient before you enter a real one.")
    return [example, *cautions] if is_example else cautions


def _show_honesty(file: ModelFile, assessment: Assessment, cautions: list[str]) -> None:
    model, answer = file.model, assessment.answer
    if cautions:
        warn(joined(cautions))
    if answer and answer.measure_next:
        say(words.measuring_sentence(model, answer.measure_next))
    if 0 < len(assessment.unknown) < len(model.predictors):
        titles = [model.predictors[index].title for index in assessment.unknown]
        if len(titles) <= MOST_LISTED:
            note(_("Unknown: {fields}.", fields=words.listed(titles)))
        else:
            with st.expander(_("Unknown values"), type="compact"):
                note(words.listed(titles))
    if answer:
        offer(
            _("Printable summary"),
            lambda: patient_summary(file, assessment, cautions, datetime.now()),
            "triage_summary.html",
            "text/html",
            "patient-summary",
        )
    note(words.disclaimer())


def _show_reasons(model: Model, assessment: Assessment, answer: Answer) -> None:
    st.html(STACK_WHEN_NARROW)
    why, what = st.container(key="pair-patient").columns(2, gap="medium")
    with why:
        concern, *others = words.ranked(model.outcome, answer)
        chart = st.container()
        if others:
            names, choices = model.outcome.names, list(model.outcome.concerns)
            chosen = st.selectbox(
                _("Explain another diagnosis"),
                choices,
                index=None,
                format_func=names.__getitem__,
                placeholder=_("The most probable"),
                **kept("patient-why", None, choices),
            )
            concern = concern if chosen is None else chosen
        with chart:
            show_chart(contribution_chart(model, assessment.patient, answer.explanation, concern), "patient-reasons")
    with what:
        order = [index for index in by_influence(model) if model.profiles[index].typical is not None]
        if not order:
            return
        chart, titles = st.container(), _distinct_titles(model)
        choice = kept("patient-varied", order[0], order)
        varied = st.selectbox(_("Value to vary"), order, format_func=titles.__getitem__, **choice)
        with chart:
            curve = what_if(model, assessment.patient, varied)
            show_chart(what_if_chart(model, assessment.patient, curve), "patient-what-if")


def _distinct_titles(model: Model) -> list[str]:
    titles = [column.title for column in model.predictors]
    return [
        column.title if titles.count(column.title) == 1 else f"{column.title} ({column.name})"
        for column in model.predictors
    ]
