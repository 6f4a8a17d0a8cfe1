"""Stored cases as Python objects, for those who only look at them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.cases.casebook import empty_book
from stream_app.cases.layout import PARTS, Book
from stream_app.cases.packing import SMALLEST_FACT_BYTES, split, unpack
from stream_app.process.case import BASES, STANDINGS, STATUSES, AlertState, Case, Outlook, PastEvent
from stream_app.process.event import LIFECYCLES, Value
from stream_app.process.times import NO_TIME, SECOND

_SCALARS = ["id", "started", "last", "as_of", "closed_at", "due", "seq"]

_Fact = tuple[int, int, int, int, float]
"""Its name, text, number and time, and the number read as a float."""


def read_case(stored: bytes) -> Case:
    return read_cases([stored], with_events=True)[0]


def read_cases(stored: Sequence[bytes], *, with_events: bool = False) -> list[Case]:
    if not stored:
        return []
    numbers, texts = split(stored)
    book = empty_book(len(stored), len(numbers) // SMALLEST_FACT_BYTES, len(texts))
    unpack(book, numbers, np.arange(len(texts)))
    return list(_cases(book, texts, with_events))


def _cases(book: Book, texts: list[Any], with_events: bool) -> Iterator[Case]:
    rows: Any = book.cases[1:]
    facts = _facts(book)
    halted = rows["clock"]["halted_at"] != NO_TIME
    alerts = rows["alerts"][["status", "changes", "reasons"]]
    trail = rows["trail"] if with_events else rows["trail"][:, :1]
    columns: list[NDArray[Any]] = [rows[_SCALARS], halted, rows["sizes"], alerts, rows["outlook"], trail]
    for scalars, is_halted, sizes, states, outlook, events in zip(
        *map(np.ndarray.tolist, columns), strict=True
    ):
        case_id, started, last, as_of, closed_at, due, seq = scalars
        activities, attributes, chances = (list(islice(facts, size)) for size in sizes)
        sla_alert, outcome_alert = (
            AlertState(STATUSES[status], changes, texts[reasons]) if changes else None
            for status, changes, reasons in states
        )
        yield Case(
            *(texts[case_id], started, last, as_of, _or_none(closed_at), due, seq),
            activity=texts[events[0][1]],
            halted=is_halted,
            counts={texts[name]: count for name, _, count, _, _ in reversed(activities) if count},
            running={texts[name]: time for name, _, _, time, _ in reversed(activities) if time != NO_TIME},
            attributes={texts[fact[0]]: _value(fact, texts) for fact in reversed(attributes)},
            sla_alert=sla_alert,
            outcome_alert=outcome_alert,
            outlook=_outlook(outlook, chances, texts),
            latest_events=_events(events, texts) if with_events else [],
        )


def _facts(book: Book) -> Iterator[_Fact]:
    """Unpacking lays them out case by case and chain by chain."""
    facts = book.facts[1 : book.used.facts + 1]
    columns = [
        *(facts[name] for name in ("name", "text", "number", "time")),
        facts["number"].view(np.float64),
    ]
    return zip(*map(np.ndarray.tolist, columns), strict=True)


def _value(fact: _Fact, texts: list[Any]) -> Value:
    _, text, _, time, number = fact
    return str(texts[text]) if texts[text] is not None else number if time == NO_TIME else time


def _outlook(row: tuple[int, ...], chances: list[_Fact], texts: list[Any]) -> Outlook:
    standing, state, basis, p10, p50, p90, deadline, risk = row
    outcome = {texts[name]: (parts - 1) / PARTS for name, _, parts, _, _ in reversed(chances) if parts}
    named = STANDINGS[standing], texts[state], BASES[basis]
    return Outlook(*named, p10, p50, p90, _or_none(deadline), risk / PARTS, outcome or None)


def _events(trail: list[tuple[int, ...]], texts: list[Any]) -> list[PastEvent]:
    return [
        PastEvent(time, texts[activity], worked / SECOND, LIFECYCLES[lifecycle])
        for time, activity, worked, lifecycle in trail
        if time != NO_TIME
    ]


def _or_none(time: int) -> int | None:
    return None if time == NO_TIME else time
