"""Brings the record of an earlier format version up to the present one, before its types are checked."""

from importlib import import_module
from typing import Any

STEPS = ("from_version_1",)  # each gives the next version's record


def migrated(tree: Any, kind: str, version: int) -> Any:
    for step in STEPS[version - 1 :]:
        tree = getattr(import_module(f"{__name__}.{step}"), kind)(tree)
    return tree
