"""Saving and opening model files and study files. Saving is a download: the server writes nothing."""

import os
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import NamedTuple

import streamlit as st

from core.commands.terminal import PASSPHRASE
from core.language import _
from core.model import storage
from core.model.archive import LARGEST_FILE, MEGABYTE, manifest_of, read_saved
from core.model.file import ModelFile
from core.model.locking import SHORTEST_PASSPHRASE
from core.study import files
from core.study.launch import MODEL
from core.study.workspace import Workspace
from pages.widgets.session import workspace
from pages.widgets.text import fail, inform, note, plain, refusals, succeed, warn

DIALOG, READY = "saving-dialog", "saving-ready"
LANDING = {"model": "pages/patient.py", "study": "pages/results.py"}


class Ready(NamedTuple):
    content: bytes
    filename: str
    taken: Callable[[], None] | None = None


def show_saving() -> None:
    """The Save and Open buttons, under a mark while there is work that no file holds."""
    work = workspace()
    if work.unsaved:
        st.badge(
            _("Not saved"),
            icon=":material/edit:",
            color="orange",
            help=_("This work is in memory only. Save the study to keep it."),
        )
    save, open_ = st.columns(2, gap="xsmall")
    with save:
        _dialog_button(_("Save"), "save", ":material/save:", disabled=work.cohort is None)
    with open_:
        _dialog_button(_("Open"), "open", ":material/folder_open:")
    if st.session_state.get(DIALOG) == "save" and work.cohort is not None:
        st.dialog(_("Save"), on_dismiss=_close)(_save_dialog)()
    elif st.session_state.get(DIALOG) == "open":
        st.dialog(_("Open a saved model or study"), on_dismiss=_close)(_open_dialog)()


def show_opening() -> None:
    """A second way to the sidebar's Open, for a page that has nothing to show yet."""
    _dialog_button(_("Open a saved model or study"), "open", ":material/folder_open:", key="open-here")


def offer_start_model() -> None:
    """Gives a browser that has no model the one named by `--model`, and asks for its passphrase if need be."""
    work, path = workspace(), os.environ.get(MODEL)
    if not path or work.opened is not None or work.run is not None:
        return
    with refusals():
        content, passphrase = read_saved(Path(path)), os.environ.get(PASSPHRASE)
        if manifest_of(content).lock and not passphrase:
            inform(_("The model {file} is locked.", file=Path(path).name))
            passphrase = _ask_passphrase("start")
            if passphrase is None:
                st.stop()
        work.open_model(storage.read_model(content, passphrase))
        st.rerun()
    st.stop()


def _dialog_button(label: str, dialog: str, icon: str, key: str = "", disabled: bool = False) -> None:
    """The choice is remembered, or a run that lands would close the dialog in the middle of a passphrase."""
    choice = {DIALOG: dialog}
    st.button(
        label,
        key or dialog,
        on_click=st.session_state.update,
        args=(choice,),
        icon=icon,
        disabled=disabled,
        width="stretch",
    )


def _close() -> None:
    for name in (DIALOG, READY):
        st.session_state.pop(name, None)


def _save_dialog() -> None:
    work = workspace()
    stem = PurePath(work.upload.filename).stem if work.upload else "cohort"
    if READY in st.session_state:
        succeed(_("The file is locked and ready. Download it, and keep its passphrase."))
        _offer(st.session_state[READY])
    elif work.run is not None and _choose_kind() == "model":
        from core.evaluation.bedside import model_file_of

        _save_model(model_file_of(work.run, work.validation), f"{stem}.{storage.EXTENSION}")
    else:
        _save_study(work, f"{stem}.{files.EXTENSION}")


def _choose_kind() -> str:
    names = {"study": _("The study"), "model": _("The model only")}
    captions = [
        _("The cohort and all its runs, to carry on later."),
        _("The chosen run's model, to triage patients without the cohort."),
    ]
    return st.radio(_("What to save"), list(names), format_func=names.__getitem__, captions=captions, key="save-kind")


def _save_model(file: ModelFile, filename: str) -> None:
    if file.model.ensemble.holds_rows:
        note(_("This kind of model keeps some patients' rows, so its file is locked."))
        _lock(lambda passphrase: Ready(storage.write_model(file, passphrase), filename))
    else:
        note(_("This model holds no patient's row, so its file needs no passphrase."))
        _offer(Ready(storage.write_model(file), filename))


def _save_study(work: Workspace, filename: str) -> None:
    note(_("A study holds the patients' rows, so its file is locked."))
    study = files.study_of(work)
    _lock(
        lambda passphrase: Ready(files.write_study(study, passphrase), filename, lambda: files.mark_saved(work, study))
    )


def _lock(write: Callable[[str], Ready]) -> None:
    """Makes the file, once a passphrase has been typed twice."""
    with st.form("lock", border=False):
        first = st.text_input(_("Passphrase"), type="password", key="passphrase-new")
        second = st.text_input(_("The same passphrase again"), type="password", key="passphrase-again")
        note(_("At least {count} characters. A lost passphrase cannot be recovered.", count=SHORTEST_PASSPHRASE))
        if not st.form_submit_button(_("Lock the file"), icon=":material/lock:", type="primary", key="lock-file"):
            return
    if first != second:
        fail(_("The two passphrases differ. Type them again."))
        return
    with refusals(), st.spinner(_("Locking the file")):
        st.session_state[READY] = write(first)
    if READY in st.session_state:
        st.rerun()


def _offer(ready: Ready) -> None:
    label, mime = plain(_("Download {file}", file=ready.filename)), "application/octet-stream"
    st.download_button(
        label, ready.content, ready.filename, mime, "save-download", on_click=ready.taken, type="primary"
    )


def _open_dialog() -> None:
    work = workspace()
    file = st.file_uploader(_("Model or study file"), key="open-file", max_upload_size=LARGEST_FILE // MEGABYTE)
    if file is None:
        return
    with refusals():
        content, passphrase = file.getvalue(), None
        manifest = manifest_of(content)
        if manifest.kind == "study" and work.unsaved:
            warn(_("Your present work is not saved, and this study will take its place."))
        if manifest.lock and (passphrase := _ask_passphrase("open")) is None:
            return
        with st.spinner(_("Opening the file")):
            files.open_file(work, content, passphrase)
            _close()
        st.switch_page(LANDING[manifest.kind] if work.model else "pages/cohort.py")


def _ask_passphrase(place: str) -> str | None:
    with st.form(f"unlock-{place}", border=False):
        passphrase = st.text_input(_("Passphrase"), type="password", autocomplete="off", key=f"passphrase-{place}")
        asked = st.form_submit_button(_("Unlock and open"), type="primary", key=f"unlock-{place}-now")
    return passphrase if asked else None
