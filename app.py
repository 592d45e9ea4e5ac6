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
        first = "patient" if opens_with_model() else "cohort"
        pages = {
            name: st.Page(
                f"pages/{name}.py",
                title=title,
                icon=f":material/{icon}:",
                url_path="start" if name == first else name,
                default=name == first,
            )
            for name, title, icon in (
                ("cohort", _("Cohort"), "groups"),
                ("train", _("Train"), "model_training"),
                ("results", _("Results"), "monitoring"),
                ("compare", _("Compare"), "leaderboard"),
                ("patient", _("Patient"), "stethoscope"),
                ("report", _("Report"), "description"),
            )
        }
        # The first page is served at / alone, so its own address needs a page that leads there.
        alias = st.Page(
            lambda: st.switch_page(pages[first]), title=pages[first].title, url_path=first, visibility="hidden"
        )
        frame.show_page([*pages.values(), alias])


app = st.App(main, middleware=server.middleware(), lifespan=server.lifespan, on_script_error=frame.show_fault)
