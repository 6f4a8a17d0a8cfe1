"""Compiling the functions that work on rows. Their annotations are their signatures."""

from collections.abc import Callable
from functools import cache, partial
from inspect import get_annotations
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

import numpy as np
from numba import from_dtype, njit, types
from numba.core.event import Listener, install_listener
from numba.core.unsafe.bytes import memcpy_region
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from stream_app.compiled.rows import Row, Table
from stream_app.progress import note_once

F = TypeVar("F", bound=Callable[..., object])

Bytes = Annotated[NDArray[np.uint8], types.uint8[::1]]
FixedBytes = Annotated[NDArray[np.uint8], types.Array(types.uint8, 1, "C", readonly=True)]
Integers = Annotated[NDArray[np.int64], types.int64[::1]]
IntegerMatrix = Annotated[NDArray[np.int64], types.int64[:, ::1]]
Flags = Annotated[NDArray[np.bool_], types.boolean[:]]
Floats = Annotated[NDArray[np.float64], types.float64[:]]
FloatMatrix = Annotated[NDArray[np.float64], types.float64[:, :]]
ByteMatrix = Annotated[NDArray[np.uint8], types.uint8[:, ::1]]
ByteCube = Annotated[NDArray[np.uint8], types.uint8[:, :, ::1]]
Int16Matrix = Annotated[NDArray[np.int16], types.int16[:, ::1]]
Int32s = Annotated[NDArray[np.int32], types.int32[::1]]
Int32Matrix = Annotated[NDArray[np.int32], types.int32[:, ::1]]
UInt32s = Annotated[NDArray[np.uint32], types.uint32[::1]]
Float32s = Annotated[NDArray[np.float32], types.float32[::1]]
Float32Matrix = Annotated[NDArray[np.float32], types.float32[:, ::1]]
Float32Cube = Annotated[NDArray[np.float32], types.float32[:, :, ::1]]

# Nothing here allocates, so numba need not count references, which would cost more than the work itself.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = ("process", "compiled", "cases", "engine", "forecast/moments.py", "forecast/vocabulary.py")


class _Notice(Listener):  # type: ignore[misc]
    def on_start(self, event: object) -> None:
        note_once("Compiling the engine for this machine; only the first run waits for that")

    def on_end(self, event: object) -> None:
        pass


def kernel(function: F, **options: Any) -> F:
    """Called from Python. It is compiled on import, so that no batch waits, and once per installation."""
    # numba's cache would not notice a change to a function or constant of another file.
    function.__qualname__ += f"_{_fingerprint()}"
    hints = get_annotations(function)
    signature = tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")
    compiler = partial(njit, signature, nogil=True, **_OPTIONS, **options)
    with install_listener("numba:compile", _Notice()):
        try:
            return cast(F, compiler(cache=True)(function))
        except RuntimeError:  # no folder to cache in, as in a read-only container
            return cast(F, compiler()(function))


def fused_kernel(function: F) -> F:
    """One that may multiply and add in a single instruction."""
    return kernel(function, fastmath={"contract"})


def step(function: F) -> F:
    """Called from a kernel, or from another step."""
    return cast(F, njit(no_cpython_wrapper=True, **_OPTIONS)(function))


@step
def copy_bytes(out: Bytes, at: int, source: Bytes, start: int, stop: int) -> int:
    """Returns where the copy ends. A loop would take several times as long."""
    memcpy_region(out.ctypes.data, at, source.ctypes.data, start, stop - start, 1)
    return at + stop - start


def _numba_type(hint: Any) -> Any:
    if hint is int:
        return types.int64
    if get_origin(hint) is Annotated:
        return get_args(hint)[1]
    if get_origin(hint) is Table:
        return _numba_type(get_args(hint)[0])[::1]
    if issubclass(hint, Row):
        return from_dtype(hint.dtype)
    return types.BaseTuple.from_types([_numba_type(field) for field in get_annotations(hint).values()], hint)


@cache
def _fingerprint() -> str:
    places = [Path(__file__).parents[1] / source for source in _SOURCES]
    files = [file for place in places for file in (sorted(place.glob("*.py")) or [place])]
    return xxh3_64_hexdigest(b"".join(map(Path.read_bytes, files)))[:8]
