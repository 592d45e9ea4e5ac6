"""Numba's compiler, with its cache wherever one can be kept."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiler(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    def compile_later(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # neither the installation nor a home folder can be written to
            return njit(nogil=True, **options)(function)

    return compile_later
