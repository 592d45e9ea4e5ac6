"""Taking in a table other than the cohort: a list of patients, or a second cohort."""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import streamlit as st
from msgspec import structs

from core.cohort.formats import EXTENSIONS
from core.cohort.reading import read_table
from core.cohort.source import ReadOptions, Upload
from core.cohort.table import Table
from core.errors import Refusal
from core.language import Message, _
from pages.widgets.cohort_file import ENCODINGS, MARKS
from pages.widgets.session import workspace
from pages.widgets.text import fail


@dataclass
class Offered:
    """The latest file, kept even if it was refused, because another sheet or encoding may mend that."""

    upload: Upload | None = None
    sheets: tuple[str, ...] = ()
    refusal: Message | None = None
    # In the widgets' keys, so that a new uploader takes the place of one that still holds a file.
    serial: str = field(default_factory=lambda: secrets.token_hex(4))


def ask_for_table(place: str, label: str, accept: Callable[[Table], None]) -> None:
    """`accept` gets each new table, once. If it raises a Refusal, that is shown and nothing else changes."""
    form = workspace().form
    offered = form.setdefault(place, Offered())
    file = st.file_uploader(label, EXTENSIONS, key=f"{place}-file-{offered.serial}")
    if file is not None:
        latest = Offered(Upload(file.name, file.getvalue()))
    elif offered.upload is not None:
        if offered.refusal:
            fail(_("{file} was not used. {reason}", file=offered.upload.filename, reason=offered.refusal))
        options = _choose_options(offered, offered.upload.options)
        if options == offered.upload.options:
            return
        latest = Offered(structs.replace(offered.upload, options=options), offered.sheets)
    else:
        return
    with st.spinner(_("Reading the file")):
        _read(latest, accept)
        form[place] = latest
    st.rerun()


def forget_file(place: str) -> None:
    workspace().form.pop(place, None)


def _read(offered: Offered, accept: Callable[[Table], None]) -> None:
    assert offered.upload is not None
    try:
        table = read_table(offered.upload)
        offered.sheets = table.sheets
        accept(table)
    except Refusal as refusal:
        offered.refusal = refusal.reason


def _choose_options(offered: Offered, options: ReadOptions) -> ReadOptions:
    def choose(label: str, name: str, titles: Mapping[str, object]) -> str | None:
        choices, value = list(titles), getattr(options, name)
        return st.selectbox(
            label,
            choices,
            choices.index(value) if value in choices else None,
            lambda choice: str(titles[choice]),
            key=f"{name}-{offered.serial}",
            placeholder=_("Automatic"),
        )

    sheets = {name: name for name in offered.sheets}
    with st.expander(_("Sheet, encoding and header"), type="compact"), st.container(horizontal=True):
        return ReadOptions(
            sheet=choose(_("Sheet"), "sheet", sheets) if len(sheets) > 1 else None,
            encoding=choose(_("Encoding"), "encoding", ENCODINGS),
            decimal=choose(_("Decimal mark"), "decimal", MARKS),
            header_row=st.number_input(
                _("Header row"), 0, value=options.header_row, key=f"header-{offered.serial}", placeholder=_("Automatic")
            ),
        )
