"""A bounded memory of what one browser's pages have computed."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        kept = self._kept  # if cleared meanwhile, the value belongs to what was cleared
        value = compute()
        with self._lock:
            kept[key] = value
            if len(kept) > self._size:
                kept.popitem(last=False)
        return value

    def clear(self) -> None:
        with self._lock:
            self._kept = OrderedDict()
