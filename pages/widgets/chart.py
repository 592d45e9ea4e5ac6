"""The one way to put a chart on a page, with its downloads."""

from collections.abc import Callable

import streamlit as st

from core.language import _, current_language, speaking
from core.reporting.exhibit import Exhibit
from core.reporting.print_style import DPIS, MEDIA_TYPES, WIDTHS_MM, PrintStyle
from core.reporting.spreadsheets import to_csv
from pages.widgets.text import plain

# No button of Plotly's may send a chart away, and its own screenshot is no journal figure.
CONFIG = {"displayModeBar": False, "showSendToCloud": False}


def show_chart(exhibit: Exhibit, key: str) -> None:
    """Its title, the chart, its caption and a download menu. No file is made until it is asked for."""
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{plain(str(exhibit.title))}**")
        with st.popover(_("Download"), type="tertiary", icon=":material/download:"):
            show_downloads(exhibit, choose_style(key), key)
    st.plotly_chart(exhibit.figure, key=key, config=CONFIG, alt=str(exhibit.title))
    st.caption(plain(str(exhibit.caption)))


def choose_style(key: str) -> PrintStyle:
    return PrintStyle()


def show_downloads(exhibit: Exhibit, style: PrintStyle, key: str) -> None:
    offer(_("Numbers (CSV)"), lambda: to_csv(exhibit.numbers), f"{exhibit.name}.csv", "text/csv", f"{key}-numbers")


def offer(label: str, make: Callable[[], bytes], filename: str, mime: str, key: str) -> None:
    """A download that is made on the click, in another thread, which must be told the language."""
    language = current_language()

    def spoken() -> bytes:
        with speaking(language):
            return make()

    st.download_button(label, spoken, filename, mime, key=key, on_click="ignore", width="stretch")
