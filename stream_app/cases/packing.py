"""A case as bytes: its numbers, a newline, and a JSON array of its texts.

The numbers are those of its `CaseRow` and then of each `Fact` of each chain, less the transient ones,
as LEB128. Zeros are left out: before every eight numbers of a row, a byte marks those that follow.
A text is its position in the array, which begins with null. An instant is 0 for none, or else one more than
its zigzag distance from the instant before it.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from stream_app.cases.layout import CHAINS, Book, CaseRow, Fact, Symbol
from stream_app.compiled.kernels import Bytes, FixedBytes, IntegerMatrix, Integers, copy_bytes, kernel, step
from stream_app.compiled.rows import INSTANT, TEXT, TRANSIENT, Row, Table, numbers_of
from stream_app.errors import ServiceError
from stream_app.process.times import NO_TIME

SMALLEST_FACT_BYTES = 2

_CASE_KINDS, _FACT_KINDS, _CHAIN_COUNT = CaseRow.kinds, Fact.kinds, len(CHAINS)
_USUAL_CASE_BYTES = 1024
_NEWLINE, _OPEN, _COMMA, _CLOSE = b"\n[,]"
_DAMAGED = "a stored case is damaged: stop the workers and run `casecast rebuild`"
_NO_MARK_LEFT = 1 << 8
_57_BITS = 2**57 - 1
_decode_texts = msgspec.json.Decoder(list[str | tuple[str, ...] | None]).decode_lines


class _Cursor(Row):
    at: int
    first_text: int
    texts: int
    instant: int


def pack(book: Book, rows: NDArray[np.int64]) -> tuple[bytes, NDArray[np.int64]]:
    """The cases one after another, and the size of each."""
    tables = book, numbers_of(book.cases), numbers_of(book.facts)
    sizes, listed = np.empty(len(rows), np.int64), np.empty(len(book.symbols), np.int64)
    size = len(rows) * _USUAL_CASE_BYTES
    while True:
        out = np.empty(size, np.uint8)
        size = _pack(*tables, rows, out, sizes, listed, _Cursor.table(1))
        if size <= len(out):
            return out[:size].tobytes(), sizes


def split(stored: Sequence[bytes]) -> tuple[bytes, list[Any]]:
    """The numbers of all the cases, and their texts."""
    numbers, _, texts = zip(*[case.rpartition(b"\n") for case in stored], strict=True)
    try:
        return b"".join(numbers), list(chain.from_iterable(_decode_texts(b"\n".join(texts))))
    except ValueError:
        raise ServiceError(_DAMAGED) from None


def unpack(book: Book, numbers: bytes, symbols: NDArray[np.int64]) -> None:
    """Add the cases to a book that has room for them. `symbols` stand for the texts that `split` gave."""
    source = np.frombuffer(numbers, np.uint8)
    _unpack(book, numbers_of(book.cases), numbers_of(book.facts), source, symbols, _Cursor.table(1))


@step
def _put(out: Bytes, at: int, byte: int) -> int:
    """Past the end it only counts, so that the caller learns how much room is needed."""
    if at < len(out):
        out[at] = byte
    return at + 1


@step
def _write_row(
    numbers: Integers, kinds: Integers, symbols: Table[Symbol], listed: Integers, out: Bytes, cursor: _Cursor
) -> None:
    at, marks_at, mark = cursor.at, 0, _NO_MARK_LEFT
    for place in range(len(kinds)):
        number, kind = numbers[place], kinds[place]
        if kind == TRANSIENT:
            continue
        if kind == TEXT and number:
            if not symbols[number].place:
                cursor.texts += 1
                symbols[number].place, listed[cursor.texts] = cursor.texts, number
            number = symbols[number].place
        elif kind == INSTANT and number == NO_TIME:
            number = 0
        elif kind == INSTANT:
            distance, cursor.instant = number - cursor.instant, number
            number = ((distance << 1) ^ (distance >> 63)) + 1
        if mark == _NO_MARK_LEFT:
            at, marks_at, mark = _put(out, at, 0), at, 1
        if number:
            if marks_at < len(out):
                out[marks_at] |= mark
            while number & ~127:
                at, number = _put(out, at, number & 127 | 128), (number >> 7) & _57_BITS
            at = _put(out, at, number)
        mark <<= 1
    cursor.at = at


@step
def _write_texts(symbols: Table[Symbol], text: Bytes, listed: Integers, out: Bytes, cursor: _Cursor) -> None:
    at, listed[0] = _put(out, cursor.at, _NEWLINE), 0
    for place in range(cursor.texts + 1):
        symbol, at = symbols[listed[place]], _put(out, at, _COMMA if place else _OPEN)
        start, size, symbol.place = symbol.start, symbol.stop - symbol.start, 0
        if at + size <= len(out):
            copy_bytes(out, at, text, start, start + size)
        at += size
    cursor.at = _put(out, at, _CLOSE)


@kernel
def _pack(
    book: Book,
    cases: IntegerMatrix,
    facts: IntegerMatrix,
    rows: Integers,
    out: Bytes,
    sizes: Integers,
    listed: Integers,
    cursors: Table[_Cursor],
) -> int:
    cursor = cursors[0]
    for number in range(len(rows)):
        start, cursor.texts, cursor.instant = cursor.at, 0, 0
        _write_row(cases[rows[number]], _CASE_KINDS, book.symbols, listed, out, cursor)
        for kind in range(_CHAIN_COUNT):
            link = book.cases[rows[number]].chains[kind]
            while link:
                _write_row(facts[link], _FACT_KINDS, book.symbols, listed, out, cursor)
                link = book.facts[link].next
        _write_texts(book.symbols, book.text, listed, out, cursor)
        sizes[number] = cursor.at - start
    return cursor.at


@step
def _take(source: FixedBytes, cursor: _Cursor) -> int:
    if cursor.at >= len(source):
        raise ServiceError(_DAMAGED)
    cursor.at += 1
    return int(source[cursor.at - 1])


@step
def _read_row(
    numbers: Integers, kinds: Integers, source: FixedBytes, symbols: Integers, cursor: _Cursor
) -> None:
    marks, mark = 0, _NO_MARK_LEFT
    for place in range(len(kinds)):
        number, shift, more = 0, 0, False
        if kinds[place] != TRANSIENT:
            if mark == _NO_MARK_LEFT:
                marks, mark = _take(source, cursor), 1
            more, mark = marks & mark != 0, mark << 1
        while more:
            byte = _take(source, cursor)
            number, shift, more = number | (byte & 127) << shift, shift + 7, byte > 127
        if kinds[place] == TEXT:
            if not 0 <= number < len(symbols) - cursor.first_text:
                raise ServiceError(_DAMAGED)
            number, cursor.texts = symbols[cursor.first_text + number], max(cursor.texts, number)
        elif kinds[place] == INSTANT and number:
            cursor.instant += ((number - 1) >> 1) ^ -((number - 1) & 1)
            number = cursor.instant
        elif kinds[place] == INSTANT:
            number = NO_TIME
        numbers[place] = number


@kernel
def _unpack(
    book: Book,
    cases: IntegerMatrix,
    facts: IntegerMatrix,
    source: FixedBytes,
    symbols: Integers,
    cursors: Table[_Cursor],
) -> None:
    cursor, used = cursors[0], book.used
    while cursor.at < len(source):
        if used.cases + 1 >= len(cases):
            raise ServiceError(_DAMAGED)
        used.cases, cursor.texts, cursor.instant = used.cases + 1, 0, 0
        _read_row(cases[used.cases], _CASE_KINDS, source, symbols, cursor)
        case = book.cases[used.cases]
        book.symbols[case.id].case = used.cases
        for kind in range(_CHAIN_COUNT):
            case.chains[kind] = used.facts + 1 if case.sizes[kind] > 0 else 0
            for following in range(case.sizes[kind] - 1, -1, -1):
                if used.facts + 1 >= len(facts):
                    raise ServiceError(_DAMAGED)
                used.facts += 1
                _read_row(facts[used.facts], _FACT_KINDS, source, symbols, cursor)
                book.facts[used.facts].next = used.facts + 1 if following else 0
        cursor.first_text += cursor.texts + 1
