"""What the chosen resampling does to this cohort, before and after."""

import streamlit as st

from core.cohort.cohort import Cohort
from core.language import _
from core.reporting.resampling_charts import resampling_exhibits
from core.training.recipe import Recipe
from pages.widgets.chart import show_chart
from pages.widgets.session import workspace
from pages.widgets.text import note, refusals


def show_preview(cohort: Cohort, recipe: Recipe) -> None:
    st.subheader(_("What the resampling does"), anchor=False)
    note(_("An illustration on the whole cohort. In training, only each fold's own training rows are resampled."))
    fields = ("resampling", "expansion", "imputation", "outliers", "seed")
    relevant = Recipe(**{name: getattr(recipe, name) for name in fields})
    with refusals(), st.spinner(_("Drawing the cohort")):
        exhibits = workspace().remember(
            ("resampling", cohort.fingerprint, relevant), lambda: resampling_exhibits(cohort, relevant)
        )
        for column, exhibit in zip(st.columns(2, gap="medium"), exhibits, strict=True):
            with column:
                show_chart(exhibit, exhibit.name)
