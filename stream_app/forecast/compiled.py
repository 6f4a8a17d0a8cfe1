"""Loops that numba compiles, once per installation."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., object])


def compiled(signature: Any, **options: Any) -> Callable[[F], F]:
    """Compiled on import, so that no batch waits for it."""

    def compile_now(function: F) -> F:
        try:
            return cast(F, njit(signature, cache=True, nogil=True, error_model="numpy", **options)(function))
        except RuntimeError:  # no folder to cache in, as in a read-only container
            return cast(F, njit(signature, nogil=True, error_model="numpy", **options)(function))

    return compile_now


def inlined(function: F) -> F:
    """A part of a compiled loop, in the same module."""
    return cast(F, njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))
