"""Imports the heavy libraries while the user reads, so that no later click waits for one."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

FOR_THE_FIRST_PAGE = ("pandas", "pages.widgets.cohort.file")
# In small steps, since a page waits for the step under way.
FOR_LATER = (
    "scipy.linalg",
    "scipy.sparse.csgraph",
    "scipy.special",
    "scipy.optimize",
    "scipy.stats",
    "sklearn.model_selection",
    "sklearn.linear_model",
    "sklearn.neighbors",
    "sklearn.ensemble",
    "imblearn",
    "numba",
    "matplotlib",
    "matplotlib.figure",
    "cuckoo_triage.reporting.document.bundle",
)

_turn = threading.Condition()
_drawing: list[object] = []
_drawn = threading.Event()


def start() -> None:
    threading.Thread(target=_preload, name="preloading", daemon=True).start()


@contextmanager
def drawing_a_page() -> Iterator[None]:
    """Pages and the preloader take turns: two threads that import one package can each find it half made."""
    with _turn:
        _drawing.append(None)
    try:
        yield
    finally:
        _drawn.set()
        with _turn:
            _drawing.pop()
            _turn.notify_all()


def _preload() -> None:
    _import_each(FOR_THE_FIRST_PAGE)
    _drawn.wait()
    time.sleep(0.5)  # the browser is still fetching what that page needs
    _import_each(FOR_LATER)


def _import_each(names: tuple[str, ...]) -> None:
    for name in names:
        with _turn:
            _turn.wait_for(lambda: not _drawing)
            import_module(name)
        time.sleep(0.02)  # lets a waiting page in
