"""The dashboard: its pages and its server. Start it with `cuckoo-triage` or `streamlit run app.py`."""

import streamlit as st

from core.language import _, speaking
from core.study.launch import opens_with_model
from pages.widgets import frame, preloading, server
from pages.widgets.session import workspace


def main() -> None:
    with speaking(workspace().language), preloading.drawing_a_page():
        bedside = opens_with_model()
        pages = [
            st.Page("pages/cohort.py", title=_("Cohort"), icon=":material/groups:", default=not bedside),
            st.Page("pages/train.py", title=_("Train"), icon=":material/model_training:"),
            st.Page("pages/results.py", title=_("Results"), icon=":material/monitoring:"),
            st.Page("pages/compare.py", title=_("Compare"), icon=":material/leaderboard:"),
            st.Page("pages/patient.py", title=_("Patient"), icon=":material/stethoscope:", default=bedside),
            st.Page("pages/report.py", title=_("Report"), icon=":material/description:"),
        ]
        frame.show_page(pages)


app = st.App(main, middleware=server.middleware(), lifespan=server.lifespan, on_script_error=frame.show_fault)
