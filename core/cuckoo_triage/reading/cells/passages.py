"""Free text as the words that a model learns from."""

import re
import unicodedata

import numpy as np

from cuckoo_triage.arrays import Flags, Floats
from cuckoo_triage.reading.table import Cells

MOST_CHARACTERS = 1000  # of one text; the rest is not read
HAN = "\u3400-\u9fff\uf900-\ufaff"
_WORD = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+")

# For each column of free text, by its name, its distinct texts. A patient's value is a place among them.
Texts = dict[str, tuple[str, ...]]


def words_in(text: str) -> list[str]:
    """In one case and width, without punctuation. A run of Chinese characters counts as one word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).casefold())


def passages(cells: Cells, blank: Flags) -> tuple[tuple[str, ...], Floats]:
    """The distinct texts as their words, and each row's place among them; NaN for a row with no word."""
    written = cells.texts.to_pylist()
    plain = ["" if is_blank else " ".join(words_in(text)) for text, is_blank in zip(written, blank, strict=True)]
    places = {text: place for place, text in enumerate(sorted(set(plain) - {""}))}
    return tuple(places), np.array([places.get(text, np.nan) for text in plain], np.float64)[cells.places]
