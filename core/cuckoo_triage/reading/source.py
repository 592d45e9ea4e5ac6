"""Where a cohort came from."""

from msgspec import Struct


class ReadOptions(Struct, frozen=True):
    """The user's overrides. None leaves the choice to the reader."""

    sheet: str | None = None
    encoding: str | None = None
    header_row: int | None = None  # counted from 1; 0 says that there is no header
    decimal: str | None = None  # "." or ",": settles numbers such as 1,234 that can be read both ways
    hidden: str | None = None  # "use" or "skip" the rows and columns that a workbook hides
    redcap_event: str | None = None  # whose values come first, where a record has several events


class Upload(Struct, frozen=True):
    """A file as the user gave it."""

    filename: str
    content: bytes
    options: ReadOptions = ReadOptions()
    credit: str = ""


class Source(Struct, frozen=True):
    """What a report says of the file."""

    filename: str
    checksum: str = ""  # SHA-256 of its bytes
    options: ReadOptions = ReadOptions()
    credit: str = ""
    rows: int = 0  # data rows, before any was left out
    without_outcome: int = 0
    in_dropped_classes: int = 0
