"""The cases that are in memory, with the texts that they refer to."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import msgspec
import numpy as np

from stream_app.cases.layout import Book, CaseRow, Counts, Fact, Symbol
from stream_app.cases.packing import SMALLEST_FACT_BYTES, split, unpack
from stream_app.cases.symbols import Spellings, Symbols
from stream_app.compiled.rows import numbers_of, with_room
from stream_app.process.event import tidy_name, tidy_value
from stream_app.process.path import text_hash
from stream_app.process.times import NO_TIME

_USUAL_CASE_BYTES = 2_500
_BYTES_A_TEXT = 200  # Python's objects for it
_encode = msgspec.json.Encoder().encode


def empty_book(cases: int = 0, facts: int = 0, symbols: int = 0) -> Book:
    tables = CaseRow.table(cases + 1), Fact.table(facts + 2), Symbol.table(symbols)
    numbers_of(tables[0])[0], numbers_of(tables[1])[0] = CaseRow.blank(), Fact.blank()
    return Book(*tables, np.zeros(0, np.uint8), Counts.of())


class CaseIds(dict[str, int]):
    """The symbol of each case id that has been named."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self.unread: list[str] = []
        """Those that the store has not been asked for."""

    def __missing__(self, case_id: str) -> int:
        self.unread.append(case_id)
        number = self[case_id] = self._symbols[case_id]
        return number


class Casebook:
    """It only grows. Whoever keeps one replaces it with an empty one when it weighs too much."""

    def __init__(self, known: Iterable[Any]) -> None:
        """`known` are the texts that a rulebook has numbered."""
        self.symbols = Symbols(known)
        self.texts = self.symbols.texts
        self.ids = CaseIds(self.symbols)
        self.activities, self.values = Spellings(self.symbols, tidy_name), Spellings(self.symbols, tidy_value)
        self._book = empty_book()
        self._written = self._text_bytes = 0

    def outweighs(self, cases: int) -> bool:
        """Whether it takes more memory than so many cases of a usual size."""
        rows, facts = self._book.used.item()
        texts = len(self.texts) + len(self.activities) + len(self.values)
        tables = rows * CaseRow.dtype.itemsize + facts * Fact.dtype.itemsize
        return bool(tables + 2 * self._text_bytes + texts * _BYTES_A_TEXT > cases * _USUAL_CASE_BYTES)

    @property
    def is_mostly_closed(self) -> bool:
        ends = self._book.cases["closed_at"][1 : self._book.used.cases + 1]
        return bool(4 * np.count_nonzero(ends == NO_TIME) < len(ends))

    def book(self, more_cases: int = 0, more_facts: int = 0) -> Book:
        """The tables, with every text so far and with room for more rows. Earlier ones may be out of date."""
        if self._written < len(self.texts):
            self._write_texts()
        book = self._book
        if more_cases or more_facts:
            rows, facts = book.used.item()
            if rows + more_cases >= len(book.cases) or facts + more_facts >= len(book.facts):
                cases = with_room(book.cases, rows + 1, more_cases)
                self._book = book._replace(cases=cases, facts=with_room(book.facts, facts + 1, more_facts))
        return self._book

    def load(self, stored: Sequence[bytes]) -> None:
        if stored:
            numbers, texts = split(stored)
            symbols = np.fromiter(map(self.symbols.__getitem__, texts), np.int64, len(texts))
            unpack(self.book(len(stored), len(numbers) // SMALLEST_FACT_BYTES + 1), numbers, symbols)

    def _write_texts(self) -> None:
        texts, book = self.texts[self._written :], self._book
        encoded = list(map(_encode, texts))
        bounds = list(accumulate(map(len, encoded), initial=self._text_bytes))
        if len(self.texts) > len(book.symbols) or bounds[-1] > len(book.text):
            symbols = with_room(book.symbols, self._written, len(texts))
            text = with_room(book.text, bounds[0], bounds[-1] - bounds[0])
            book = self._book = book._replace(symbols=symbols, text=text)
        book.text.data[bounds[0] : bounds[-1]] = b"".join(encoded)
        hashes = [text_hash(text) if type(text) is str else 0 for text in texts]
        numbers_of(book.symbols)[self._written : len(self.texts), :3].T[:] = bounds[:-1], bounds[1:], hashes
        self._written, self._text_bytes = len(self.texts), bounds[-1]
