"""What is this patient's risk, which triage band, and why?"""

from functools import partial

import streamlit as st

from cuckoo_triage.language import _, joined
from cuckoo_triage.reporting.patient.wording import model_sentences
from cuckoo_triage.reporting.theme import stamp
from pages.shell.frame import needs_run, simulated_badge
from pages.shell.opening import offer_start_model, show_opening
from pages.shell.session import workspace
from pages.widgets.patient.answer import show_patient
from pages.widgets.patient.batch import show_list
from pages.widgets.shared.parts import show_tabs
from pages.widgets.shared.text import note

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title(_("Patient"), width="content")
offer_start_model()
work = workspace()
file = work.model
if file is None:
    with st.container(width=320):
        show_opening()
    needs_run()
    st.rerun()  # a run has landed meanwhile
with heading:
    simulated_badge(file.model.simulated)
    if work.opened is not None:
        st.badge(_("Model from a saved file"), icon=":material/folder_open:", color="gray")
        if work.run is not None:
            st.button(
                _("Use the chosen run instead"), key="use-run", type="tertiary", on_click=work.choose, args=(work.run,)
            )
note(f"{stamp(file.model.outcome, False)} · {joined(model_sentences(file))}")

show_tabs(
    {
        "one": (_("One patient"), partial(show_patient, file)),
        "list": (_("A list of patients"), partial(show_list, file)),
    },
    "patient-tab",
)
if file.credit:
    note(file.credit)
