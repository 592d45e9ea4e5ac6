"""Report: figures, tables and a document for a paper or a committee."""

import streamlit as st

from core.language import _
from pages.widgets.frame import needs_run, simulated_badge
from pages.widgets.report_bundle import show_bundle
from pages.widgets.report_tabs import show_parts

st.title(_("Report"))
run = needs_run()
simulated_badge(run.cohort.simulated)
show_bundle(run)
show_parts(run)
