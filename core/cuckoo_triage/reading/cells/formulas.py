"""Keeps a CSV cell from running as a formula when a spreadsheet opens it."""

import re

_NEEDS_GUARD = re.compile(r"'*[\s=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"[+-]+|[+-][\d.,]+(e[+-]?\d+)?%?", re.ASCII)  # a grade such as "++", or a number


def guard(text: str) -> str:
    return f"'{text}" if _NEEDS_GUARD.match(text) and not _HARMLESS.fullmatch(text) else text


def unguard(text: str) -> str:
    """Undoes `guard` exactly."""
    return text[1:] if text.startswith("'") and _NEEDS_GUARD.match(text) else text
