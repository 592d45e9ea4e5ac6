"""Figures as they are printed: one exhibit alone, or several as lettered panels."""

from collections.abc import Sequence
from string import ascii_uppercase

import pandas as pd
import plotly.graph_objects as go
from msgspec import Struct

from cuckoo_triage.language import _, joined
from cuckoo_triage.reporting.exhibit import Exhibit
from cuckoo_triage.reporting.printer.style import PrintStyle

MAIN_PANELS = ("roc", "calibration", "decision_curve")


class Plate(Struct, frozen=True):
    name: str
    title: str
    caption: str
    charts: tuple[go.Figure, ...]
    numbers: pd.DataFrame

    def printed(self, style: PrintStyle) -> bytes:
        from cuckoo_triage.reporting.printer.paper import print_charts

        return print_charts(self.charts, style)


def plate_of(exhibit: Exhibit) -> Plate:
    return Plate(exhibit.name, exhibit.title, exhibit.caption, (exhibit.figure,), exhibit.numbers)


def main_plate(exhibits: Sequence[Exhibit]) -> Plate:
    """The three charts that a paper on a prediction model should show."""
    by_name = {exhibit.name: exhibit for exhibit in exhibits}
    panels = dict(zip(ascii_uppercase, (by_name[name] for name in MAIN_PANELS), strict=False))
    caption = joined(
        _("({letter}) {title}. {caption}", letter=letter, title=panel.title, caption=panel.caption)
        for letter, panel in panels.items()
    )
    numbers = pd.concat({letter: panel.numbers for letter, panel in panels.items()}, names=[_("Panel"), None])
    return Plate(
        "panels",
        _("Discrimination, calibration and net benefit"),
        caption,
        tuple(panel.figure for panel in panels.values()),
        numbers.reset_index(level=0).reset_index(drop=True),
    )
