"""The lower half of the Report page: each figure as it prints, the methods, and how to repeat the run."""

import io
from functools import partial

import streamlit as st
from msgspec import structs
from PIL import Image

from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.language import _, speaking
from cuckoo_triage.reporting.document.command import CODEBOOK, repeat_command, shareable_codebook
from cuckoo_triage.reporting.document.plates import Plate
from cuckoo_triage.reporting.document.report import Findings, plates_of, repeat_instructions
from cuckoo_triage.reporting.printer.style import VECTORS, WIDTHS_MM, PrintStyle
from cuckoo_triage.reporting.text.methods import write_methods
from cuckoo_triage.reporting.typesetting.document import Bullets, Document, Heading, Paragraph
from pages.shell.session import choice, workspace
from pages.widgets.report.choices import findings_of, remembered, report_language
from pages.widgets.shared.chart import offer, print_style, show_downloads
from pages.widgets.shared.parts import show_tabs
from pages.widgets.shared.text import note, plain, say

PIXELS_PER_MM = 4.6  # a little over life size on a usual screen


def show_parts(run: Run) -> None:
    findings = findings_of(run)
    tabs = {
        "figures": (_("Figures"), partial(_show_figures, findings)),
        "methods": (_("Methods"), partial(_show_methods, findings)),
        "hand-over": (_("Hand it over"), partial(_show_handing_over, run)),
        "repeat": (_("Repeat the run"), partial(_show_repeat, findings)),
    }
    show_tabs(tabs, "report-tab")


def _show_handing_over(run: Run) -> None:
    from pages.widgets.report.handing_over import show_handing_over  # it brings the printer and the font tools

    show_handing_over(run)


def _show_figures(findings: Findings) -> None:
    choices, style = workspace().screen.choices, print_style()
    plates = remembered("plates", findings, lambda: {plate.name: plate for plate in plates_of(findings)})
    name = choices["report-figure"] if choices.get("report-figure") in plates else next(iter(plates))
    # An experiment's figure can have the same title as another.
    titles: dict[str, str] = {}
    for each, plate in plates.items():
        titles[each] = f"{plate.title} ({each})" if plate.title in titles.values() else plate.title
    preview, controls = st.columns([3, 2])
    with controls:
        show_downloads(plates[name], "report")
        note(_("The zip's figures follow these choices too."))
    with preview:
        bound = choice("report-figure", titles, name, partial(choices.__setitem__, "report-figure"))
        st.selectbox(_("Figure"), **bound)
        picture = remembered((name, style), findings, partial(_picture, plates[name], style))
        st.image(picture, width=round(PIXELS_PER_MM * WIDTHS_MM[style.width]), alt=plates[name].title)
        note(plates[name].caption)
        if style.format == "pdf":
            note(_("The preview is the same page drawn as SVG, since a PDF cannot be shown here."))


def _picture(plate: Plate, style: PrintStyle) -> bytes | str:
    """The file itself, as far as a browser can show it."""
    if style.format in VECTORS:
        return plate.printed(structs.replace(style, format="svg")).decode()
    # Browsers read no TIFF, and Streamlit would shrink a large picture again on every click.
    image, shown = Image.open(io.BytesIO(plate.printed(style))), io.BytesIO()
    image.thumbnail((1400, 14000))
    image.save(shown, "png", compress_level=1)
    return shown.getvalue()


def _show_methods(findings: Findings) -> None:
    def write() -> Document:
        document = Document("", "")
        write_methods(document, findings.run)
        return document

    note(_("Written from what was really run. The report has the same text."))
    with st.container(width=760):
        for block in remembered("methods", findings, write).blocks:
            match block:
                case Heading(level=2):
                    st.markdown(f"**{plain(block.text)}**")
                case Paragraph():
                    say(block.text)
                case Bullets():
                    st.markdown("\n".join(f"- {plain(item)}" for item in block.items))


def _show_repeat(findings: Findings) -> None:
    run, loaded = findings.run, workspace().loaded
    say(repeat_instructions(run))
    with speaking(report_language()):
        st.code(repeat_command(run), language=None, wrap_lines=True)
    look = {"icon": ":material/download:", "width": "content"}
    with st.container(horizontal=True):
        offer(_("The codebook"), partial(shareable_codebook, run.cohort), CODEBOOK, "text/csv", "codebook", **look)
        if loaded is not None:
            upload = loaded.upload
            label, mime = _("The cohort's file (holds patients' rows)"), "application/octet-stream"
            offer(label, lambda: upload.content, upload.filename, mime, "cohort-file", **look)
    note(_("SHA-256 of that file: {checksum}", checksum=run.cohort.source.checksum))
