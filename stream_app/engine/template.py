"""Filling in a line of JSON for each row of a table, in compiled code: the largest cost of a prediction
would otherwise be building its Python objects.
"""

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.compiled import compiled, inlined
from stream_app.process.times import DAY, HOUR, MINUTE, NO_TIME, SECOND

# A template marks each blank with one of these bytes, which JSON never holds. Each takes the next column.
INTEGER = b"\x01"
TIME = b"\x02"  # milliseconds, as RFC 3339 in quotes; null for NO_TIME
PROBABILITY = b"\x03"  # ten-thousandths; null if negative
HEX = b"\x04"  # 16 digits
TEXT = b"\x05"  # the number of a line of `texts`, which is copied without its first and last byte

_INTEGER, _TIME, _PROBABILITY, _HEX, _TEXT = (ord(blank) for blank in (INTEGER, TIME, PROBABILITY, HEX, TEXT))
_WIDEST_NUMBER = len('"2024-03-01T09:30:00.123Z"')
_ZERO, _NEWLINE = b"0\n"
_NULL = np.frombuffer(b"null", np.uint8)
_TIME_SHAPE = np.frombuffer(b'"0000-00-00T00:00:00.000', np.uint8)
_TIME_END = np.frombuffer(b'Z"', np.uint8)
_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]


class Template:
    def __init__(self, line: bytes) -> None:
        self._line = np.frombuffer(line + b"\n", np.uint8).copy()
        self._blanks = np.flatnonzero(self._line <= _TEXT)
        self._text_columns = np.flatnonzero(self._line[self._blanks] == _TEXT)
        self._widest = len(self._line) + _WIDEST_NUMBER * len(self._blanks)

    def fill(self, columns: Integers, texts: bytearray) -> bytes:
        """`columns` has a row for each blank. `texts` are lines, each ending in a newline."""
        source = np.frombuffer(texts, np.uint8)
        starts = np.flatnonzero(source == _NEWLINE) + 1
        starts = np.concatenate(((0,), starts))
        used = columns[self._text_columns]
        out = np.empty(columns.shape[1] * self._widest + (starts[used + 1] - starts[used]).sum(), np.uint8)
        return out[: _fill(self._line, self._blanks, columns, source, starts, out)].tobytes()


@inlined
def _copy(out: Bytes, at: int, source: Bytes, start: int, stop: int) -> int:
    for step in range(stop - start):
        # Unsigned positions need no check for counting from the end, so the loop becomes a block copy.
        out[np.uint64(at + step)] = source[np.uint64(start + step)]
    return at + stop - start


@inlined
def _digits(out: Bytes, at: int, number: int, width: int) -> int:
    rest = np.uint64(number)
    for place in range(at + width - 1, at - 1, -1):
        out[place] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + width


@inlined
def _integer(out: Bytes, at: int, number: int) -> int:
    if number < 0:
        out[at] = ord("-")
        at, number = at + 1, -number
    width, bound = 1, 10
    while number >= bound:
        width, bound = width + 1, bound * 10
    return _digits(out, at, number, width)


@inlined
def _probability(out: Bytes, at: int, parts: int) -> int:
    out[at], out[at + 1] = _ZERO + parts // 10_000, ord(".")
    end = _digits(out, at + 2, parts, 4)
    while end > at + 3 and out[end - 1] == _ZERO:
        end -= 1
    return end


@inlined
def _time(out: Bytes, at: int, millis: int) -> int:
    # Years that start in March end with the leap day, and repeat every 146,097 days.
    era, day = divmod(millis // DAY + 719_468, 146_097)
    year = (day - day // 1_460 + day // 36_524 - day // 146_096) // 365
    day -= 365 * year + year // 4 - year // 100
    month = (5 * day + 2) // 153
    end = _copy(out, at, _TIME_SHAPE, 0, len(_TIME_SHAPE))
    _digits(out, at + 1, era * 400 + year + month // 10, 4)
    _digits(out, at + 6, (month + 2) % 12 + 1, 2)
    _digits(out, at + 9, day - (153 * month + 2) // 5 + 1, 2)
    _digits(out, at + 12, millis % DAY // HOUR, 2)
    _digits(out, at + 15, millis % HOUR // MINUTE, 2)
    _digits(out, at + 18, millis % MINUTE // SECOND, 2)
    _digits(out, at + 21, millis % SECOND, 3)
    return _copy(out, end if millis % SECOND else end - len(".000"), _TIME_END, 0, len(_TIME_END))


@compiled("i8(u1[::1], i8[::1], i8[:, ::1], u1[::1], i8[::1], u1[::1])")
def _fill(
    line: Bytes, blanks: Integers, columns: Integers, texts: Bytes, starts: Integers, out: Bytes
) -> int:
    at = 0
    for row in range(columns.shape[1]):
        copied = 0
        for column in range(len(blanks)):
            at = _copy(out, at, line, copied, blanks[column])
            kind, value, copied = line[blanks[column]], columns[column, row], blanks[column] + 1
            if kind == _INTEGER:
                at = _integer(out, at, value)
            elif kind == _TEXT:
                at = _copy(out, at, texts, starts[value] + 1, starts[value + 1] - 2)
            elif kind == _HEX:
                for digit in range(16):
                    out[at + digit] = _HEX_DIGITS[(value >> (60 - 4 * digit)) & 15]
                at += 16
            elif kind == _TIME and value != NO_TIME:
                at = _time(out, at, value)
            elif kind == _PROBABILITY and value >= 0:
                at = _probability(out, at, value)
            else:
                at = _copy(out, at, _NULL, 0, len(_NULL))
        at = _copy(out, at, line, copied, len(line))
    return at
