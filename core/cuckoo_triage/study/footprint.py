"""Roughly how much memory a record holds."""

from msgspec import Struct, structs


def footprint(*records: object, apart_from: object = None) -> int:
    """The bytes of all their arrays and texts. What they share is counted once, and `apart_from` not at all."""
    total, seen, waiting = 0, {id(apart_from)}, list(records)
    while waiting:
        part = waiting.pop()
        if id(part) in seen:
            continue
        seen.add(id(part))
        if isinstance(part, Struct):
            waiting += structs.astuple(part)
        elif isinstance(part, tuple | list):
            waiting += part
        elif isinstance(part, dict):
            waiting += part.values()
        else:
            total += len(part) if isinstance(part, bytes | str) else getattr(part, "nbytes", 0)
    return total
