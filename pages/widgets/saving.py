"""Saving and opening model files and study files. Saving is a download: the server writes nothing."""

import os
from collections.abc import Callable
from pathlib import Path, PurePath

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
from pages.widgets.text import fail, inform, note, plain, refusals, warn

LANDING = {"model": "pages/patient.py", "study": "pages/results.py"}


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
    if save.button(_("Save"), key="save", icon=":material/save:", width="stretch", disabled=work.cohort is None):
        st.dialog(_("Save"), on_dismiss="rerun")(_save_dialog)()
    with open_:
        show_opening(_("Open"), "open")


def show_opening(label: str | None = None, key: str = "open-here") -> None:
    if st.button(label or _("Open a saved model or study"), key=key, icon=":material/folder_open:", width="stretch"):
        st.dialog(_("Open a saved model or study"), on_dismiss="rerun")(_open_dialog)()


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


def _save_dialog() -> None:
    work = workspace()
    if work.run is None:
        kind = "study"
    else:
        names = {"study": _("The study"), "model": _("The model only")}
        captions = [
            _("The cohort and all its runs, to carry on later."),
            _("The chosen run's model, to triage patients without the cohort."),
        ]
        kind = st.radio(
            _("What to save"), list(names), format_func=names.__getitem__, captions=captions, key="save-kind"
        )
    stem = PurePath(work.upload.filename).stem if work.upload else "cohort"
    if kind == "model" and work.run is not None:
        from core.evaluation.bedside import model_file_of

        _save_model(model_file_of(work.run, work.validation), f"{stem}.{storage.EXTENSION}")
    else:
        _save_study(work, f"{stem}.{files.EXTENSION}")


def _save_model(file: ModelFile, filename: str) -> None:
    if file.model.ensemble.holds_rows:
        note(_("This kind of model keeps some patients' rows, so its file is locked."))
        content = _locked(lambda passphrase: storage.write_model(file, passphrase))
    else:
        note(_("This model holds no patient's row, so its file needs no passphrase."))
        content = storage.write_model(file)
    if content:
        _offer(content, filename, None)


def _save_study(work: Workspace, filename: str) -> None:
    note(_("A study holds the patients' rows, so its file is locked."))
    study = files.study_of(work)
    content = _locked(lambda passphrase: files.write_study(study, passphrase))
    if content:
        _offer(content, filename, lambda: files.mark_saved(work, study))


def _locked(write: Callable[[str], bytes]) -> bytes | None:
    """The file, once a passphrase has been typed twice."""
    with st.form("lock", border=False):
        about = _("At least {count} characters. A lost passphrase cannot be recovered.", count=SHORTEST_PASSPHRASE)
        first = st.text_input(_("Passphrase"), type="password", key="passphrase-new")
        second = st.text_input(_("The same passphrase again"), type="password", key="passphrase-again")
        note(about)
        if not st.form_submit_button(_("Lock the file"), icon=":material/lock:", key="lock-file"):
            return None
    if first != second:
        fail(_("The two passphrases differ. Type them again."))
        return None
    with refusals(), st.spinner(_("Locking the file")):
        return write(first)
    return None


def _offer(content: bytes, filename: str, on_click: Callable[[], None] | None) -> None:
    label = plain(_("Download {file}", file=filename))
    st.download_button(
        label, content, filename, "application/octet-stream", key="save-download", on_click=on_click, type="primary"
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
        st.switch_page(LANDING[manifest.kind] if work.model else "pages/cohort.py")


def _ask_passphrase(place: str) -> str | None:
    with st.form(f"unlock-{place}", border=False):
        passphrase = st.text_input(_("Passphrase"), type="password", autocomplete="off", key=f"passphrase-{place}")
        asked = st.form_submit_button(_("Unlock and open"), type="primary", key=f"unlock-{place}-now")
    return passphrase if asked else None
