"""What the pages keep for one browser, so that it survives a page switch, a reload and a change of language."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Slot(Generic[T]):
    """A place for one value of a known type."""

    name: str
    initial: Callable[[], T]


class Screen:
    def __init__(self) -> None:
        self.choices: dict[str, Any] = {}  # the values of plain widgets, by the widget's key
        self._slots: dict[str, Any] = {}

    def __bool__(self) -> bool:
        return bool(self.choices or self._slots)

    def __getitem__(self, slot: Slot[T]) -> T:
        if slot.name not in self._slots:
            self._slots[slot.name] = slot.initial()
        return self._slots[slot.name]

    def __setitem__(self, slot: Slot[T], value: T) -> None:
        self._slots[slot.name] = value

    def reset(self, slot: Slot[T]) -> None:
        self._slots.pop(slot.name, None)
