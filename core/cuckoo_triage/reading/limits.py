"""The largest file that is read."""

from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import Message, message

MAX_ROWS = 250_000
MAX_COLUMNS = 2_000
MAX_CELLS = 50_000_000
MAX_MEGABYTES = 400
MARGIN = 100  # title, summary and blank lines around a table of the largest size

LIMITS: Message = message(
    "Up to {rows} rows, {columns} columns, {cells} cells and {megabytes} MB, counted after decompression.",
    rows=f"{MAX_ROWS:,}",
    columns=f"{MAX_COLUMNS:,}",
    cells=f"{MAX_CELLS:,}",
    megabytes=MAX_MEGABYTES,
)


def check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 2**20:
        raise Refusal(
            message(
                "The file holds {size} MB, counted after decompression, and the limit is {limit} MB. "
                "Remove the sheets or columns that you do not need, or save the table as CSV.",
                size=f"{-(-size // 2**20):,}",
                limit=MAX_MEGABYTES,
            )
        )


def check_shape(rows: int, columns: int, margin: int = MARGIN) -> None:
    if rows > MAX_ROWS + margin:
        raise Refusal(
            message(
                "The table has more than {limit} rows, which is the limit. Split it, or use a random sample.",
                limit=f"{MAX_ROWS:,}",
            )
        )
    if columns > MAX_COLUMNS + margin:
        raise Refusal(
            message(
                "The table has {count} columns, and the limit is {limit}. Remove those that you do not need.",
                count=f"{columns:,}",
                limit=f"{MAX_COLUMNS:,}",
            )
        )
    if (rows - margin) * (columns - margin) > MAX_CELLS:
        raise Refusal(
            message(
                "The table has more than {limit} cells, which is the limit. Remove some rows or columns.",
                limit=f"{MAX_CELLS:,}",
            )
        )
