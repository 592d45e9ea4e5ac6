"""Picks the reader by what a file holds: hospital systems often give text the name of a workbook."""

from cuckoo_triage.errors import Refusal
from cuckoo_triage.language import message
from cuckoo_triage.reading.formats.delimited import read_delimited
from cuckoo_triage.reading.formats.grid import Grid
from cuckoo_triage.reading.formats.isolation import read_apart
from cuckoo_triage.reading.formats.statistical import UNREADABLE, read_statistical
from cuckoo_triage.reading.formats.workbooks import DAMAGED, LOCKED, read_workbook
from cuckoo_triage.reading.limits import check_size
from cuckoo_triage.reading.source import Upload

EXTENSIONS = ("csv", "tsv", "txt", "tab", "dat", "data", "xlsx", "xlsm", "xls", "ods", "sav", "zsav", "dta")


def read_grid(upload: Upload) -> Grid:
    check_size(len(upload.content))
    grid = _read(upload) if upload.content else None
    if grid is not None and grid.filled.any():
        return grid
    if grid is not None and grid.sheet:
        raise Refusal(message("The sheet “{name}” is empty. Choose another sheet or file.", name=grid.sheet))
    raise Refusal(message("The file is empty. Export or save it again."))


def _read(upload: Upload) -> Grid:
    content, options = upload.content, upload.options
    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, options.sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise Refusal(LOCKED)
        return read_apart(read_workbook, content, options.sheet, damaged=DAMAGED)
    if content[8:20] == b"ENCRYPTEDSAV":
        raise Refusal(LOCKED)
    name = upload.filename.lower()
    is_spss = content.startswith((b"$FL2", b"$FL3")) or name.endswith((".sav", ".zsav"))
    if is_spss or content.startswith(b"<stata_dta>") or name.endswith(".dta"):
        return read_apart(read_statistical, content, options.encoding, is_spss, damaged=UNREADABLE)
    return read_delimited(content, options.encoding)
