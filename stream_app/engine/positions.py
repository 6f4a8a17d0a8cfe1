"""The states that cases are in. Python names a state once, and the fold then finds it by a hash."""

from typing import Any

from stream_app.cases.layout import ACTIVITIES, Book, CaseRow
from stream_app.cases.rulebook import Settings
from stream_app.cases.rules import mixed
from stream_app.cases.symbols import Symbols
from stream_app.compiled.kernels import step
from stream_app.compiled.rows import Row, Table, Text, numbers_of
from stream_app.forecast.state_index import StateIndex
from stream_app.process.case import BASES
from stream_app.process.path import Path

PLACES = 2**16  # a state that falls on a taken place replaces the one there


class Position(Row):
    key: int
    state: Text
    basis: int
    head: int


@step
def position_key(settings: Settings, case: CaseRow) -> int:
    """Equal for cases whose states are equal at every level, as `StateIndex.key` is. Never zero."""
    key = mixed(settings.seed, case.node if settings.window else case.digest)
    for place in range(settings.window):
        key = mixed(key, case.recent[place])
    return key or 1


def name_position(
    positions: Table[Position], key: int, row: int, book: Book, symbols: Symbols, states: StateIndex
) -> None:
    found = states.locate(_path(book, row, symbols.texts, with_counts=not states.window))
    numbers_of(positions)[key % PLACES] = key, symbols[found.state], BASES.index(found.basis), found.head


def _path(book: Book, row: int, texts: list[Any], with_counts: bool) -> Path:
    rows, counts = book.cases, {}
    link = rows["chains"][row, ACTIVITIES] if with_counts else 0
    facts = numbers_of(book.facts)
    while link:
        name, _, count, _, link = facts[link].tolist()
        if count:
            counts[texts[name]] = count
    recent = tuple([texts[activity] for activity in rows["recent"][row, ::-1].tolist() if activity])
    return Path(recent, counts, int(rows["steps"][row]), int(rows["digest"][row]), texts[rows["node"][row]])
