"""Filling in a line of JSON for each row of a table, in compiled code: the largest cost of a prediction
would otherwise be building its Python objects.
"""

import numpy as np
from numpy.typing import NDArray

from stream_app.cases.layout import PARTS, Book, Symbol
from stream_app.compiled.kernels import Bytes, FixedBytes, IntegerMatrix, Integers, copy_bytes, kernel, step
from stream_app.compiled.rows import Table
from stream_app.engine.lines import Lines
from stream_app.process.times import DAY, HOUR, MINUTE, NO_TIME, SECOND

# A template marks each blank with one of these bytes, which JSON never holds. Each takes the next column.
INTEGER = b"\x01"
TIME = b"\x02"  # milliseconds, as RFC 3339 in quotes; null for NO_TIME
PROBABILITY = b"\x03"  # ten-thousandths; null if negative
HEX = b"\x04"  # 16 digits
LETTER = b"\x05"  # its code
TEXT = b"\x06"  # a symbol

_INTEGER, _TIME, _PROBABILITY, _HEX, _LETTER, _TEXT = INTEGER + TIME + PROBABILITY + HEX + LETTER + TEXT
_WIDEST_NUMBER = len('"2024-03-01T09:30:00.123Z"')
_ZERO = ord("0")
_NULL = np.frombuffer(b"null", np.uint8)
_TIME_SHAPE = np.frombuffer(b'"0000-00-00T00:00:00.000', np.uint8)
_TIME_END = np.frombuffer(b'Z"', np.uint8)
_HEX_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)


class Template:
    def __init__(self, line: bytes) -> None:
        self._line = np.frombuffer(line + b"\n", np.uint8)
        self._blanks = np.flatnonzero(self._line <= _TEXT)

    @property
    def blank_count(self) -> int:
        return len(self._blanks)

    def fill(self, table: NDArray[np.int64], book: Book) -> Lines:
        """`table` has a column for each blank."""
        out = np.empty(_room(self._line, self._blanks, table, book.symbols), np.uint8)
        bounds = np.zeros(len(table) + 1, np.int64)
        size = _fill(self._line, self._blanks, table, book.symbols, book.text, out, bounds)
        return Lines(out[:size].tobytes(), bounds)


@kernel
def _room(line: FixedBytes, blanks: Integers, table: IntegerMatrix, symbols: Table[Symbol]) -> int:
    room = len(table) * (len(line) + _WIDEST_NUMBER * len(blanks))
    for column in range(len(blanks)):
        for row in range(len(table) if line[blanks[column]] == _TEXT else 0):
            room += symbols[table[row, column]].stop - symbols[table[row, column]].start
    return room


@step
def _digits(out: Bytes, at: int, number: int, width: int) -> int:
    rest = np.uint64(number)
    for place in range(at + width - 1, at - 1, -1):
        out[place] = np.uint64(_ZERO) + rest % np.uint64(10)
        rest //= np.uint64(10)
    return at + width


@step
def _integer(out: Bytes, at: int, number: int) -> int:
    if number < 0:
        out[at] = ord("-")
        at, number = at + 1, -number
    width, bound = 1, 10
    while number >= bound:
        width, bound = width + 1, bound * 10
    return _digits(out, at, number, width)


@step
def _probability(out: Bytes, at: int, parts: int) -> int:
    out[at], out[at + 1] = _ZERO + parts // PARTS, ord(".")
    end = _digits(out, at + 2, parts, 4)
    while end > at + 3 and out[end - 1] == _ZERO:
        end -= 1
    return end


@step
def _time(out: Bytes, at: int, millis: int) -> int:
    # Years that start in March end with the leap day, and repeat every 146,097 days.
    era, day = divmod(millis // DAY + 719_468, 146_097)
    year = (day - day // 1_460 + day // 36_524 - day // 146_096) // 365
    day -= 365 * year + year // 4 - year // 100
    month = (5 * day + 2) // 153
    end = copy_bytes(out, at, _TIME_SHAPE, 0, len(_TIME_SHAPE))
    _digits(out, at + 1, era * 400 + year + month // 10, 4)
    _digits(out, at + 6, (month + 2) % 12 + 1, 2)
    _digits(out, at + 9, day - (153 * month + 2) // 5 + 1, 2)
    _digits(out, at + 12, millis % DAY // HOUR, 2)
    _digits(out, at + 15, millis % HOUR // MINUTE, 2)
    _digits(out, at + 18, millis % MINUTE // SECOND, 2)
    _digits(out, at + 21, millis % SECOND, 3)
    return copy_bytes(out, end if millis % SECOND else end - len(".000"), _TIME_END, 0, len(_TIME_END))


@kernel
def _fill(
    line: FixedBytes,
    blanks: Integers,
    table: IntegerMatrix,
    symbols: Table[Symbol],
    text: Bytes,
    out: Bytes,
    bounds: Integers,
) -> int:
    at = 0
    for row in range(len(table)):
        copied = 0
        for column in range(len(blanks)):
            at = copy_bytes(out, at, line, copied, blanks[column])
            kind, value, copied = line[blanks[column]], table[row, column], blanks[column] + 1
            if kind == _INTEGER:
                at = _integer(out, at, value)
            elif kind == _TEXT:
                at = copy_bytes(out, at, text, symbols[value].start, symbols[value].stop)
            elif kind == _LETTER:
                out[at], at = value, at + 1
            elif kind == _HEX:
                for digit in range(16):
                    out[at + digit] = _HEX_DIGITS[(value >> (60 - 4 * digit)) & 15]
                at += 16
            elif kind == _TIME and value != NO_TIME:
                at = _time(out, at, value)
            elif kind == _PROBABILITY and value >= 0:
                at = _probability(out, at, value)
            else:
                at = copy_bytes(out, at, _NULL, 0, len(_NULL))
        at = bounds[row + 1] = copy_bytes(out, at, line, copied, len(line))
    return at
