"""Numba's compiler, with its cache wherever one can be kept."""

from collections.abc import Callable
from typing import Any

from numba import njit

# The loops allocate nothing, and counting references to their arrays would cost a quarter of their time.
OPTIONS: dict[str, Any] = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiler(inner: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """An `inner` function is called by compiled code only. It compiles sooner, and is cached with its caller."""

    options |= OPTIONS | {"no_cpython_wrapper": inner}

    def compile_later(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=not inner, **options)(function)
        except RuntimeError:  # neither the installation nor a home folder can be written to
            return njit(**options)(function)

    return compile_later
