"""Casecast's own records on the events topic. Their `casecast` header names the kind."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

import msgspec

from stream_app.engine.records import Backfill, BadRecordError, ClockKind, Forget, Tick, too_many_activities
from stream_app.engine.wire import EventReader
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE, MAX_NAME_LENGTH
from stream_app.process.times import EARLIEST, LATEST, rfc3339, to_millis

HEADER = "casecast"
TICK, FORGET, BACKFILL = b"tick", b"forget", b"backfill"

_Instant = Annotated[datetime, msgspec.Meta(tz=True)]


class _Tick(msgspec.Struct):
    tick: _Instant
    clock: ClockKind


class _Forget(msgspec.Struct):
    forget: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_NAME_LENGTH)]


class _Backfill(msgspec.Struct):
    backfill: _Instant
    events: Annotated[list[msgspec.Raw], msgspec.Meta(min_length=1)]


def tick_value(tick: Tick) -> bytes:
    return msgspec.json.encode({"tick": rfc3339(tick.time), "clock": tick.clock})


def forget_value(case_id: str) -> bytes:
    return msgspec.json.encode(_Forget(case_id))


def backfill_value(events: Sequence[bytes], as_of: int) -> bytes:
    """`events` are one case's, each as it would have been sent by itself."""
    return msgspec.json.encode({"backfill": rfc3339(as_of), "events": list(map(msgspec.Raw, events))})


def read_control(kind: bytes | None, value: bytes | None, reader: EventReader) -> Tick | Forget | Backfill:
    """Raises `BadRecordError`."""
    if kind == FORGET:
        return Forget(_decode(value, _Forget).forget)
    if kind == BACKFILL:
        history = _decode(value, _Backfill)
        as_of = _millis(history.backfill)
        events = [reader.read(bytes(event), as_of) for event in history.events]
        if len({event.activity for event in events}) > MAX_ACTIVITIES_PER_CASE:
            raise too_many_activities()
        if len({event.case_id for event in events}) > 1:
            raise BadRecordError("bad_field", "a backfill: expected the events of one case, found several")
        return Backfill(events[0].case_id, events, as_of)
    tick = _decode(value, _Tick)
    return Tick(_millis(tick.tick), tick.clock)


def _decode(value: bytes | None, schema: type[msgspec.Struct]) -> Any:
    try:
        return msgspec.json.decode(value or b"", type=schema)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadRecordError("bad_field", f"a record with the `{HEADER}` header: {error}") from None


def _millis(time: datetime) -> int:
    if not EARLIEST <= (millis := to_millis(time)) < LATEST:
        raise BadRecordError("bad_time", f"expected a time from 1900 to 2199, found {time}")
    return millis
