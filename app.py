"""The dashboard: its pages and its server. Start it with `cuckoo-triage` or `streamlit run app.py`."""

import sys
from pathlib import Path

import streamlit as st

SOURCE = Path(__file__).parent / "core"
if SOURCE.is_dir() and str(SOURCE) not in sys.path:  # a clone runs with nothing installed but its requirements
    sys.path.insert(0, str(SOURCE))

from cuckoo_triage.language import _, speaking
from cuckoo_triage.launch import opens_with_model
from pages.shell import frame, preloading, server
from pages.shell.session import workspace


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
