"""CSV, TSV and other text with a separator."""

import csv
import io
import re

import pyarrow.compute as pc
from msgspec import structs

from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.formats.grid import Grid, grid_of
from cuckoo_triage.reading.limits import check_shape

ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]
SEPARATORS = (",", ";", "\t", "|", "，")


def read_delimited(content: bytes, encoding: str | None) -> Grid:
    text, encoding = _decode(content, encoding)
    if re.match(r"\s*(<(!doctype|html|table|\?xml|meta|head)|MIME-Version)", text, re.IGNORECASE):
        raise Refusal(message("This file is a web page or XML. Open it in Excel and save it as .xlsx or CSV."))
    text = _unwrapped(text)
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    text = _without_empty_tail(text, separator)
    if '"' not in text:  # only then is a line sure to be a row
        check_shape(text.count("\n") - 2 * text.count("\n\n") - 2 * text.count("\n\r\n"), 1)
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="")  # a quarter of StringIO's memory
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        grid = grid_of(reader)
    except csv.Error:
        raise _open_quote(reader.line_num) from None
    if reader.line_num > len(grid):
        _check_quotes(grid, separator)
    return structs.replace(grid, separator=separator, encoding=encoding)


def _decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    if not encoding:
        # Tables are untidy text, and no other encoding gives valid UTF-8 by chance.
        readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=1)
        if (found := max(readings, key=lambda each: "utf_8" in each.could_be_from_charset, default=None)) is None:
            raise Refusal(message("This file is damaged or is not a table. Save it as CSV or as an Excel workbook."))
        encoding = found.encoding.replace("_", "-")
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding.lower()
    except LookupError:
        raise Refusal(message("“{name}” is not an encoding. Try utf-8, gb18030 or cp1252.", name=encoding)) from None
    except UnicodeError:
        raise Refusal(
            message("The file is not written in {name}. Choose another encoding, or save it as UTF-8.", name=encoding)
        ) from None


def _unwrapped(text: str) -> str:
    """A spreadsheet that opened a CSV file as one column saves each whole line in quotation marks."""
    lines = [line for line in text[:20_000].splitlines()[:-1] if line]
    if not lines or not all(re.fullmatch(r'"([^"]|"")*[,;\t|]([^"]|"")*"', line) for line in lines):
        return text
    return "\n".join(row[0] if row else "" for row in csv.reader(io.StringIO(text, newline="")))


def _separator(text: str) -> str:
    from clevercsv import Detector

    lines = text[:200_000].splitlines()[:40]
    # Quoted text and the width of the table tell nothing about the separator, and cost time.
    sample = re.sub(r'"[^"]*"', "x", "\n".join(lines[: max(8, 8_000 // (len(lines[-1]) + 1))] if lines else []))
    sample = re.sub(r"[^\w\n ,;\t|，.]", "x", sample)
    present = [mark for mark in SEPARATORS if sample.count(mark) >= sample.strip().count("\n") / 2 and mark in sample]
    if len(present) < 2:
        return present[0] if present else " " if re.search(r"\d +[\d.]", sample) else ","
    dialect = Detector().detect(sample, delimiters=present)
    return (dialect and dialect.delimiter) or max(present, key=sample.count)


def _without_empty_tail(text: str, separator: str) -> str:
    """Excel can write a million lines of bare separators below a table."""
    end = len(text.rstrip(separator + " \r\n"))
    return text[:end] + re.split(r"[\r\n]", text[end:], maxsplit=1)[0]


def _check_quotes(grid: Grid, separator: str) -> None:
    """A cell that holds a whole further line of the table began with a quote that was never closed."""
    mark, width = re.escape(separator), len(grid.columns)
    swallowed = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(max(width - 1, 1), 500)}}}"
    for column in grid.columns:
        row = pc.index(pc.match_substring_regex(column, swallowed), True).as_py()
        # A note of several lines may hold commas too, but leaves its row whole.
        if row >= 0 and (grid.lengths[row] < width or column[row].as_py().count(separator) >= 2 * width):
            raise _open_quote(row + 1)


def _open_quote(line: int) -> Refusal:
    return Refusal(message("A quotation mark on or before line {line} is never closed. Close or remove it.", line=line))
