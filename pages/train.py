"""Which resampling, learner and optimizer? Then the search, live."""

import streamlit as st

from core.language import _
from pages.widgets.frame import needs_cohort

st.title(_("Train"))
cohort = needs_cohort()
