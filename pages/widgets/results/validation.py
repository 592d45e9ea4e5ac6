"""External validation: the chosen run's model, frozen, on a second cohort."""

from functools import partial

import streamlit as st
from msgspec import structs

from cuckoo_triage.cohort.gaps import Blanks
from cuckoo_triage.evaluation.predictions import predictions_table
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import scored
from cuckoo_triage.evaluation.second_cohort import LOST, second_cohort
from cuckoo_triage.evaluation.validation import Validation, scored_validation
from cuckoo_triage.language import _, joined
from cuckoo_triage.reading.table import Table
from cuckoo_triage.reporting.charts.validation import population_chart, population_sheet, validation_sentences
from pages.shell.session import bind, workspace
from pages.widgets.results.headline import offer_predictions, show_headline
from pages.widgets.results.matching import show_matching
from pages.widgets.results.panels import performance_tabs
from pages.widgets.shared.blanks import choose_blanks
from pages.widgets.shared.chart import show_chart
from pages.widgets.shared.parts import show_answer, show_folded, show_sheet, show_tabs
from pages.widgets.shared.second_file import ask_for_table, forget_file, offered_at
from pages.widgets.shared.text import say, warn

PLACE = "second-cohort"


def show_validation(run: Run) -> None:
    work, place = workspace(), f"{PLACE}-{run.cohort.fingerprint[:12]}"
    with st.container():
        if lost := [
            each for each in (work.validation.cohort.limitations if work.validation else ()) if each.code == LOST
        ]:
            warn(joined(lost))
    with st.container():
        if (offered := offered_at(place)).table is not None:
            show_matching(run.cohort, offered.table, offered.matches, offered.match)
    if work.validation is None:
        say(
            _(
                "Does the model hold at another site, or at a later time? Upload other patients, with the same "
                "columns and their outcome. The model and its thresholds stay frozen: nothing learns from them."
            )
        )
    else:
        _show_result(run, work.validation)

    def accept(table: Table) -> None:
        first_table = work.loaded.table if work.loaded else None
        work.validation = second_cohort(run.cohort, table, first_table, offered_at(place).matches)

    ask_for_table(place, _("A second cohort") if work.validation is None else _("Another second cohort"), accept)
    if work.validation is not None:
        st.button(_("Remove the second cohort"), key="validation-remove", on_click=_remove, args=(place,))


def _remove(place: str) -> None:
    workspace().validation = None
    forget_file(place)


def _set_blanks(validation: Validation, blanks: Blanks) -> None:
    workspace().validation = structs.replace(validation, blanks=blanks)


def _show_result(run: Run, validation: Validation) -> None:
    work, second = workspace(), validation.cohort
    if (validation.gaps.empty & run.model.taught_blanks).any():
        choose_blanks(bind("validation-blanks", validation.blanks, partial(_set_blanks, validation)))
    identity = (second.fingerprint, validation.blanks, run.recipe, run.model.policy)
    result = work.remember(("external", identity), lambda: scored_validation(validation, run.model))
    show_answer(work.remember(("external-words", identity), lambda: validation_sentences(scored(run), result)))
    if limitations := [each for each in second.limitations if each.code != LOST]:
        warn(joined(limitations))
    show_folded(_("What was left out or converted"), second.notes)

    def show_populations() -> None:
        chart, sheet = work.remember(
            ("populations", second.fingerprint),
            lambda: (population_chart(run.cohort, validation), population_sheet(run.cohort, validation)),
        )
        show_chart(chart, "external-populations")
        show_sheet(sheet, "external")

    with st.container(border=True):
        show_headline(result)
        offer_predictions(lambda: predictions_table(result), "external_predictions.csv")
        populations = {"populations": (_("The two populations"), show_populations)}
        show_tabs({**performance_tabs(result, "external"), **populations}, "external-tab")
