"""Writing files so that a failure, such as a full disk, leaves the earlier ones whole."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cuckoo_triage.errors import Refusal, writing
from cuckoo_triage.language import message


def write_together(files: Mapping[Path, bytes]) -> None:
    """Each is written beside its place, and none takes its place until all are on the disk."""
    drafts = {path: path.with_name(f".saving-{secrets.token_hex(6)}") for path in files}
    try:
        for path, content in files.items():
            if path.is_dir():
                raise Refusal(message("{path} is a folder, where a file is to be written. Move it.", path=path))
            with writing(path):
                _write(drafts[path], content)
        for path, draft in drafts.items():
            with writing(path):
                draft.replace(path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _write(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
