"""Reading the JSON of the events topic. Replays and training read their events through here too."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import accumulate, repeat
from operator import attrgetter, sub
from typing import Any, TypeVar

import msgspec

from stream_app.engine.records import BadRecordError
from stream_app.engine.wire_schema import WireSchema, WireTime, wire_time
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE, LIFECYCLE_SPELLINGS, Event
from stream_app.process.limits import MAX_NESTING, MAX_RECORD_BYTES
from stream_app.process.times import EARLIEST, HOUR, LATEST, SECOND, rfc3339, to_millis

T = TypeVar("T")

_AT_ONCE = 256  # a bad record makes only so many be read one by one
# As seconds this is the year 5138, and as milliseconds 1973.
_EPOCH_MILLIS_FROM = 1e11
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_UNDECODABLE = msgspec.DecodeError, UnicodeError, RecursionError
_ZONE = attrgetter("tzinfo")


class EventReader:
    """A value is JSON, or the same fields already parsed. `received` is when it reached Kafka."""

    def __init__(self, process: Process) -> None:
        self._zone, self._schema = process.zone, WireSchema(process.carried)

    def read(self, value: object, received: int = LATEST) -> Event:
        """Raises `BadRecordError`."""
        return self._events([value], [received])[0]

    def read_all(
        self, values: Sequence[object], received: Sequence[int] = ()
    ) -> tuple[list[Event], dict[int, BadRecordError]]:
        """The events of the good values, and by position why the others were refused."""
        events, refused, received = [], {}, received or [LATEST] * len(values)
        for start in range(0, len(values), _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            with suppress(BadRecordError):
                events += self._events(values[some], received[some])
                continue
            for place in range(len(values))[some]:
                try:
                    events.append(self.read(values[place], received[place]))
                except BadRecordError as error:
                    refused[place] = error.with_traceback(None)
        return events, refused

    def time(self, value: object) -> int:
        """A time in any form that an event's may have."""
        return self._millis(wire_time("time", value), "time")

    def _events(self, values: Sequence[Any], received: Sequence[int]) -> list[Event]:
        wires = self._decoded(values)
        times = self._all_millis([wire.timestamp for wire in wires], "timestamp")
        if max(map(sub, times, received)) > HOUR:
            when = f"{rfc3339(times[0])} is over an hour after its arrival at {rfc3339(received[0])}"
            raise BadRecordError("future_time", f"timestamp {when}")
        for field, name in self._schema.time_attributes.items():
            timed = [wire.attributes for wire in wires if getattr(wire.attributes, field, None) is not None]
            millis = self._all_millis(list(map(attrgetter(field), timed)), name)
            list(map(setattr, timed, repeat(field), millis))
        return [
            Event(
                f"{wire.case_id}",
                f"{wire.activity}",
                time,
                LIFECYCLE_SPELLINGS.get(wire.lifecycle) or _lifecycle(wire.lifecycle),
                wire.attributes,
                None if wire.event_id is None else f"{wire.event_id}",
                wire.case_end is True,
            )
            for wire, time in zip(wires, times, strict=True)
        ]

    def _decoded(self, values: Sequence[Any]) -> list[Any]:
        with suppress(TypeError, *_UNDECODABLE):
            if self._schema.is_direct and _surely_within_limits(values):
                return list(map(self._schema.decode, values))
        return list(map(self._decoded_with_care, values))

    def _decoded_with_care(self, value: object) -> Any:
        if not isinstance(value, bytes | None):
            return self._schema.convert(value)
        value = _checked(value)
        with suppress(*_UNDECODABLE):
            if self._schema.is_direct:
                return self._schema.decode(value)
        try:
            return self._schema.convert(msgspec.json.decode(value))
        except _UNDECODABLE as error:
            raise BadRecordError("not_json", str(error)) from None

    def _all_millis(self, times: list[Any], field: str) -> list[int]:
        with suppress(AttributeError):  # a number has no zone
            if times and all(map(_ZONE, times)):
                millis = [round(seconds * SECOND) for seconds in map(datetime.timestamp, times)]
                if min(millis) >= EARLIEST and max(millis) < LATEST:
                    return millis
        return [self._millis(time, field) for time in times]

    def _millis(self, time: WireTime, field: str) -> int:
        if isinstance(time, datetime):
            millis: float = to_millis(time if time.tzinfo else time.replace(tzinfo=self._zone))
        else:
            millis = time if abs(time) >= _EPOCH_MILLIS_FROM else time * SECOND
        if not EARLIEST <= millis < LATEST:
            raise BadRecordError("bad_time", f"{field}: expected a time from 1900 to 2199, found {time}")
        return round(millis)


def accepted(items: Sequence[T], refused: dict[int, BadRecordError]) -> Sequence[T]:
    """Of items that go with the values given to `read_all`, those that go with its events."""
    return [item for place, item in enumerate(items) if place not in refused] if refused else items


def _surely_within_limits(values: Sequence[bytes]) -> bool:
    """A level of arrays takes two bytes, and one of objects five. Raises `TypeError` unless all are bytes."""
    level = len(b"[]" if b"[" in b"".join(values) else b'{"":}')
    return max(map(len, values)) <= level * MAX_NESTING


def _checked(value: bytes | None) -> bytes:
    if not value:
        raise BadRecordError("empty", "expected a JSON object, found an empty value")
    if len(value) > MAX_RECORD_BYTES:
        raise BadRecordError("too_large", f"expected at most {MAX_RECORD_BYTES} bytes, found {len(value)}")
    if value.count(b"{") + value.count(b"[") > MAX_NESTING:
        brackets = _JSON_STRING.sub(b"", value).translate(None, _NOT_BRACKETS)
        if max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0) > MAX_NESTING:
            raise BadRecordError("too_deep", f"expected at most {MAX_NESTING} levels of nesting")
    return value


def _lifecycle(spelling: str | None) -> str:
    if lifecycle := LIFECYCLE_SPELLINGS.get((spelling or COMPLETE).lower()):
        return lifecycle
    raise BadRecordError("bad_lifecycle", f"lifecycle: expected an XES transition, found {spelling!r:.80}")
