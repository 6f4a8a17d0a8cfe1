"""Tables that compiled code reads like objects.

A `Row` subclass is never instantiated. It names the 64-bit integers of a numpy record, so that numba,
the type checker and the stored format all follow from one declaration.
"""

from inspect import get_annotations
from mmap import ACCESS_COPY, mmap
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    Protocol,
    Self,
    TypeVar,
    cast,
    get_args,
    get_origin,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from stream_app.process.times import NO_TIME

PLAIN, TEXT, INSTANT, TRANSIENT = range(4)

Text = Annotated[int, TEXT]
"""A number that `Symbols` gave to a text; 0 for none."""
Instant = Annotated[int, INSTANT]
"""Milliseconds; `NO_TIME` for none."""
Transient = Annotated[int, TRANSIENT]
"""Has a meaning only in memory, and is not stored."""
Flag = int

R = TypeVar("R", covariant=True)


class Table(Protocol, Generic[R]):
    """A numpy array of records: a number gives a row, and a field's name its column."""

    def __len__(self) -> int: ...
    @overload
    def __getitem__(self, row: int) -> R: ...
    @overload
    def __getitem__(self, rows: slice | NDArray[Any]) -> Self: ...
    @overload
    def __getitem__(self, field: str) -> NDArray[Any]: ...
    def __setitem__(self, row: int, content: Any) -> None: ...
    def tolist(self) -> list[Any]: ...


class Row:
    """A field is a number, another row, or `Annotated[list[either], length]`."""

    dtype: ClassVar[np.dtype[Any]]
    kinds: ClassVar[NDArray[np.int64]]
    """Of each of its numbers, in order."""

    def __init_subclass__(cls) -> None:
        layouts = {name: _layout(hint) for name, hint in get_annotations(cls).items()}
        cls.dtype = np.dtype((np.record, [(name, dtype) for name, (dtype, _) in layouts.items()]))
        cls.kinds = np.array([kind for _, kinds in layouts.values() for kind in kinds])

    if TYPE_CHECKING:

        def item(self) -> tuple[Any, ...]: ...

    @classmethod
    def table(cls, length: int) -> Table[Self]:
        """All zeros."""
        return cast("Table[Self]", np.zeros(length, cls.dtype))

    @classmethod
    def of(cls, **fields: int) -> Self:
        table = cls.table(1)
        for name, value in fields.items():
            table[name][0] = value
        return table[0]

    @classmethod
    def blank(cls) -> NDArray[np.int64]:
        return np.where(cls.kinds == INSTANT, NO_TIME, 0)


def numbers_of(table: Table[Row]) -> NDArray[np.int64]:
    """The same memory, as a plain matrix."""
    rows = cast(NDArray[Any], table)
    return rows.view(np.int64).reshape(len(rows), rows.itemsize // 8)


T = TypeVar("T")


def with_room(table: T, used: int, more: int) -> T:
    """The array itself if it is long enough, or else a longer copy. Untouched rows take no memory."""
    rows = cast(NDArray[Any], table)
    if len(rows) >= used + more:
        return table
    # Not np.zeros: memory that malloc has handed out before is wiped, and so touched.
    pages = mmap(-1, max(used + more, 2 * len(rows)) * rows.itemsize, access=ACCESS_COPY)
    longer = np.frombuffer(pages, rows.dtype)
    longer[:used].view(np.uint8)[:] = rows[:used].view(np.uint8)
    return cast(T, longer)


def _layout(hint: Any) -> tuple[np.dtype[Any], list[int]]:
    if get_origin(hint) is not Annotated:
        return (np.dtype(np.int64), [PLAIN]) if hint is int else (hint.dtype, list(hint.kinds))
    inner, detail = get_args(hint)
    if inner is int:
        return np.dtype(np.int64), [detail]
    dtype, kinds = _layout(get_args(inner)[0])
    return np.dtype((dtype, (detail,))), kinds * detail
