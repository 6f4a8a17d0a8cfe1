"""A batch of records as rows, which is how the fold takes them."""

import struct
from collections.abc import Iterable
from itertools import compress, cycle
from typing import Any, cast

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from stream_app.cases.casebook import Casebook
from stream_app.cases.rules import EventRow
from stream_app.compiled.rows import Instant, Row, Table
from stream_app.engine.records import Backfill, Forget, Record, Tick, Watch
from stream_app.process.event import LIFECYCLES, Event
from stream_app.process.path import text_hash
from stream_app.process.times import NO_TIME

# A backfill becomes a BACKFILL, a PAST_EVENT for each of its events, and a CATCH_UP.
EVENT, TICK, FORGET, WAKE, WATCH, BACKFILL, REFUSED, PAST_EVENT, CATCH_UP = range(9)


class Order(Row):
    """Every kind uses its event's `case_id` and `time`."""

    kind: int
    event: EventRow
    until: Instant
    """A watch's end, or the time as of which a backfill is made."""
    span: int
    """The time between a watch's probes, or how many orders follow a backfill's first."""


_pack = struct.Struct(f"{len(Order.kinds)}q").pack
_SPARE_HASH_BITS = 14  # the other 49 are ample to tell an id from a case's last 16, and pack into 7 bytes
_LIFECYCLE_CODES = {name: code for code, name in enumerate(LIFECYCLES)}


class Batch:
    """Afterwards `cases.ids.unread` are the cases that it names and that are not yet in memory."""

    def __init__(self, cases: Casebook, is_text: list[bool]) -> None:
        self.cases = cases
        self.latest_tick = NO_TIME
        self._is_text = is_text  # for each attribute
        self._no_attributes = (None,) * len(self._is_text)
        self._orders, self._attributes = bytearray(), list[Any]()

    def add(self, records: Iterable[Record], kind: int = EVENT, until: int = NO_TIME) -> None:
        ids, activities, orders, attributes = (
            self.cases.ids,
            self.cases.activities,
            self._orders,
            self._attributes,
        )
        for record in records:
            if type(record) is not Event:
                self._add_other(record)
                continue
            orders += _pack(
                kind,
                ids[record.case_id],
                record.timestamp,
                activities[record.activity],
                _LIFECYCLE_CODES[record.lifecycle],
                record.case_end,
                text_hash(record.event_id) >> _SPARE_HASH_BITS if record.event_id else 0,
                until,
                0,
            )
            attributes += self._no_attributes if record.attributes is None else astuple(record.attributes)

    def wake(self, case_ids: list[str]) -> None:
        """Stored cases whose timers the batch's ticks may have reached."""
        for case_id in case_ids:
            self._order(WAKE, self.cases.ids[case_id])

    def tables(self) -> tuple[Table[Order], NDArray[np.int64], NDArray[np.float64]]:
        """The orders, and the texts and numbers that each brings as attributes."""
        orders, is_text = np.frombuffer(self._orders, Order.dtype), self._is_text
        symbols = map(self.cases.values.__getitem__, compress(self._attributes, cycle(is_text)))
        texts = np.fromiter(symbols, np.int64).reshape(len(orders), sum(is_text))
        numbers = np.array(
            list(compress(self._attributes, cycle([not each for each in is_text]))), np.float64
        )
        return cast("Table[Order]", orders), texts, numbers.reshape(len(orders), is_text.count(False))

    def _add_other(self, record: Record) -> None:
        if isinstance(record, Tick):
            self.latest_tick = max(self.latest_tick, record.time)
            self._order(TICK, 0, record.time)
            return
        case_id = self.cases.ids[record.case_id]
        if isinstance(record, Forget):
            self._order(FORGET, case_id)
        elif isinstance(record, Watch):
            self._order(WATCH, case_id, record.first_probe, record.until, record.probe_every)
        elif isinstance(record, Backfill):
            self._order(BACKFILL, case_id, span=len(record.events) + 1)
            self.add(record.events, PAST_EVENT, record.as_of)
            self._order(CATCH_UP, case_id, until=record.as_of)

    def _order(
        self, kind: int, case_id: int, time: int = NO_TIME, until: int = NO_TIME, span: int = 0
    ) -> None:
        self._orders += _pack(kind, case_id, time, 0, 0, 0, 0, until, span)
        self._attributes += self._no_attributes
