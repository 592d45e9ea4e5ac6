"""What a check found, and the changes to the codebook that would put it right."""

from typing import Literal

from msgspec import Struct

from core.cohort.codebook import Codebook
from core.language import Message

Severity = Literal["serious", "warning", "handled"]


class Remedy(Struct, frozen=True):
    label: Message
    codebook: Codebook  # with the remedy applied


class Finding(Struct, frozen=True):
    check: str  # the same in every language
    severity: Severity  # "handled" was dealt with for the user, and its remedy undoes that
    words: Message  # quotes no patient's value: it goes into the report
    columns: tuple[str, ...] = ()
    remedies: tuple[Remedy, ...] = ()


def leaving_out(label: Message, codebook: Codebook, names: tuple[str, ...]) -> Remedy:
    return Remedy(label, codebook.assigning("ignore", names))
