"""The choice of what an empty cell means in a list or a second cohort."""

from typing import Any

import streamlit as st

from cuckoo_triage.cohort.gaps import Blanks
from cuckoo_triage.language import _


def choose_blanks(bound: dict[str, Any]) -> Blanks:
    meanings: dict[Blanks, str] = {"unknown": _("Not yet known"), "not-done": _("The test was not done")}
    about = _(
        "The model learned something from which tests were left undone. Choose that only if an empty cell here "
        "means what it meant in the cohort."
    )
    return st.radio(
        _("An empty cell means"), list(meanings), format_func=meanings.__getitem__, horizontal=True, help=about, **bound
    )
