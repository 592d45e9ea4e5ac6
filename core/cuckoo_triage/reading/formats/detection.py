"""Picks the reader by what a file holds: hospital systems often give text the name of a workbook."""

import gzip
import io
import re
import zlib

from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.formats import parquet
from cuckoo_triage.reading.formats.delimited import read_delimited
from cuckoo_triage.reading.formats.foreign import refuse_foreign
from cuckoo_triage.reading.formats.grid import Grid
from cuckoo_triage.reading.formats.isolation import read_apart
from cuckoo_triage.reading.formats.statistical import UNREADABLE, read_statistical
from cuckoo_triage.reading.formats.workbooks import DAMAGED, LOCKED, read_workbook
from cuckoo_triage.reading.limits import MAX_MEGABYTES, check_size
from cuckoo_triage.reading.source import Upload

STATISTICAL = (
    ("sav", rb"\$FL[23]", (".sav", ".zsav")),
    ("dta", rb"<stata_dta>", (".dta",)),
    ("sas7bdat", rb"\x00{12}\xc2\xea\x81\x60", (".sas7bdat",)),
    ("xport", rb"HEADER RECORD\*{7}LIB", (".xpt",)),
)


def read_grid(upload: Upload) -> Grid:
    check_size(len(upload.content))
    grid = _read(upload) if upload.content else None
    if grid is not None and grid.filled.any():
        return grid
    if grid is not None and grid.sheet:
        raise Refusal(message("The sheet “{name}” is empty. Choose another sheet or file.", name=grid.sheet))
    raise Refusal(message("The file is empty. Export or save it again."))


def _read(upload: Upload) -> Grid:
    content, options, name = upload.content, upload.options, upload.filename.lower()
    if content.startswith(b"\x1f\x8b"):
        content, name = _unzipped(content), name.removesuffix(".gz")
    refuse_foreign(content)
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, options)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise Refusal(LOCKED)
        return read_apart(read_workbook, content, options, damaged=DAMAGED)
    if content[8:20] == b"ENCRYPTEDSAV":
        raise Refusal(LOCKED)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or name.endswith(".parquet")):
        return read_apart(parquet.read_parquet, content, damaged=parquet.UNREADABLE)
    for kind, start, endings in STATISTICAL:
        if re.match(start, content[:40], re.DOTALL) or name.endswith(endings):
            return read_apart(read_statistical, content, options.encoding, kind, damaged=UNREADABLE)
    return read_delimited(content, options.encoding)


def _unzipped(content: bytes) -> bytes:
    """It stops at the limit, whatever size the file claims."""
    try:
        unzipped = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_MEGABYTES * 2**20 + 1)
    except (OSError, EOFError, zlib.error):
        raise Refusal(message("This compressed file is damaged or incomplete. Export or copy it again.")) from None
    check_size(len(unzipped))
    return unzipped
