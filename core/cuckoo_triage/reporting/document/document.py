"""A report as plain content, which `document_word` and `document_html` each set in type."""

import math
import re

import numpy as np
import pandas as pd
from msgspec import Struct

from cuckoo_triage.language import _, joined, language_tag
from cuckoo_triage.reporting.document.plates import Plate
from cuckoo_triage.reporting.sheet import Sheet
from cuckoo_triage.reporting.text.scripts import WORD, letters

MOST_COLUMNS = 8  # that an upright page holds
TEXT_WIDTH_MM = 174
HYPHEN_AS_SIGN = re.compile(r"(?<![^ (（～])-(?=\d)")  # a line could end on it, and the number read as positive
LETTERS_ACROSS = 104  # of a table's bold type
PADDING = 3.4  # of a cell, in letters


class Heading(Struct, frozen=True):
    number: str  # "3.2"
    text: str

    @property
    def level(self) -> int:
        return self.number.count(".") + 1


class Paragraph(Struct, frozen=True):
    text: str


class Bullets(Struct, frozen=True):
    items: tuple[str, ...]


class Code(Struct, frozen=True):
    text: str


class NumberedTable(Struct, frozen=True):
    label: str  # "Table 2"
    sheet: Sheet

    @property
    def grids(self) -> list[list[list[str]]]:
        """Rows of text, the header first. A table too wide for the page is cut, and its first column repeated."""
        frame = self.sheet.frame
        rows = [
            ["" if pd.isna(cell) else legible(str(cell)) for cell in row]
            for row in (frame.columns, *frame.itertuples(index=False))
        ]
        for row in rows[1:]:
            row[1:] = (HYPHEN_AS_SIGN.sub("−", cell) for cell in row[1:])
        others = max(frame.shape[1] - 1, 1)
        each = math.ceil(others / math.ceil(others / (MOST_COLUMNS - 1)))
        return [[[row[0], *row[first : first + each]] for row in rows] for first in range(1, others + 1, each)]


class Figure(Struct, frozen=True):
    label: str
    plate: Plate


Block = Heading | Paragraph | Bullets | Code | NumberedTable | Figure


class Document:
    """Numbers its sections, tables and figures as they are added."""

    def __init__(self, title: str, subtitle: str) -> None:
        self.title, self.subtitle, self.language = title, subtitle, language_tag()
        self.blocks: list[Block] = []
        self.sections: dict[str, str] = {}  # each section's number, by its name
        self.tables: list[NumberedTable] = []
        self.figures: list[Figure] = []
        self.lookups: list[Sheet] = []  # tables too long for a document
        self._counts = [0, 0]

    def section(self, name: str, text: str, level: int = 1) -> None:
        self._counts = [self._counts[0] + 1, 0] if level == 1 else [self._counts[0], self._counts[1] + 1]
        self.sections[name] = ".".join(map(str, self._counts[:level]))
        self.blocks.append(Heading(self.sections[name], text))

    def say(self, *sentences: str) -> None:
        if any(sentences):
            self.blocks.append(Paragraph(joined(sentences)))

    def bullets(self, items: list[str]) -> None:
        if items:
            self.blocks.append(Bullets(tuple(dict.fromkeys(items))))

    def code(self, text: str) -> None:
        self.blocks.append(Code(text))

    def show(self, *items: Sheet | Plate) -> None:
        for item in items:
            if isinstance(item, Plate):
                self.figures.append(Figure(_("Figure {number}", number=len(self.figures) + 1), item))
                self.blocks.append(self.figures[-1])
            elif item.long:
                self.lookups.append(item)
            else:
                self.tables.append(NumberedTable(_("Table {number}", number=len(self.tables) + 1), item))
                self.blocks.append(self.tables[-1])


def headline(block: NumberedTable | Figure) -> str:
    title = block.sheet.title if isinstance(block, NumberedTable) else block.plate.title
    return _("{label}. {title}.", label=block.label, title=title)


def legible(text: str) -> str:
    """Without the control characters that XML forbids."""
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def column_shares(grid: list[list[str]]) -> list[float]:
    """Each column's share of the width: first enough for its longest word, then for its cells, then its header."""
    needs = []
    for header, *cells in zip(*grid, strict=True):
        word = max([4, *(letters(word.strip()) for cell in (header, *cells) for word in WORD.findall(cell))])
        cell = max([letters(header) / 2, *map(letters, cells)])
        needs.append(np.maximum.accumulate([min(word, 18), min(cell, 60), min(letters(header), 60)]) + PADDING)
    widths, *wishes = np.transpose(needs)
    for wish in wishes:
        spare, wanted = max(LETTERS_ACROSS - widths.sum(), 0), wish - widths
        widths = widths + wanted * min(spare / max(wanted.sum(), 1), 1)
    return (widths / widths.sum()).tolist()
