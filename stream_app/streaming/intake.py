"""Sorting a partition's Kafka records: for the engine, for the dead letters, or for another partition."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress, count
from operator import attrgetter
from typing import NamedTuple

from stream_app.engine.control import HEADER, read_control
from stream_app.engine.records import BadRecordError, ClockKind, Record, Tick
from stream_app.engine.wire import EventReader, accepted
from stream_app.process.times import HOUR, rfc3339
from stream_app.store.redis_layout import Position
from stream_app.streaming.fetch import LARGEST_RECORD_BYTES, Headers, KafkaRecord
from stream_app.streaming.partitioning import homes

FORWARD = b"forward"
SOURCE_HEADER = "casecast-source"
_SOURCE = re.compile(rb"(\d{1,9}):(\d{1,18})")
_HEADERS = attrgetter("headers")

Refusal = tuple[KafkaRecord, BadRecordError]


class Stray(NamedTuple):
    """A record whose case lives on another partition."""

    home: int
    case_id: str
    origin: KafkaRecord

    def headers(self, source: int) -> Headers:
        kind = dict(self.origin.headers).get(HEADER) or FORWARD
        return [(HEADER, kind), (SOURCE_HEADER, b"%d:%d" % (source, self.origin.offset))]


@dataclass
class Intake:
    records: list[Record] = field(default_factory=list)
    origins: list[KafkaRecord] = field(default_factory=list)
    """The Kafka record that each of `records` came from."""
    refused: list[Refusal] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    clocks: set[ClockKind] = field(default_factory=set)
    """The kinds of tick among `records`."""

    @property
    def last_arrival(self) -> int | None:
        """When the latest record other than a tick reached Kafka."""
        pairs = zip(reversed(self.records), reversed(self.origins), strict=True)
        return next((origin.timestamp for record, origin in pairs if not isinstance(record, Tick)), None)

    def set_strays_aside(self, partition: int, partitions: int, at_home: dict[str, int]) -> None:
        """`at_home` are cases known to belong here, which need no hashing."""
        unknown = {record.case_id for record in self.records}.difference(at_home, [Tick.case_id])
        homed = homes_of(list(unknown), partitions).items()
        away = {case_id: home for case_id, home in homed if home != partition}
        if not away:
            return
        pairs = zip(self.records, self.origins, strict=True)
        self.records, self.origins = [], []
        for record, origin in pairs:
            if record.case_id not in away:
                self.records.append(record)
                self.origins.append(origin)
            else:
                self.strays.append(Stray(away[record.case_id], record.case_id, origin))


def homes_of(case_ids: list[str], partitions: int) -> dict[str, int]:
    places = homes(list(map(str.encode, case_ids)), partitions).tolist() if case_ids else []
    return dict(zip(case_ids, places, strict=True))


def take_in(origins: Sequence[KafkaRecord], reader: EventReader, position: Position) -> Intake:
    """Decode the records, and note the forwards among them in `position`."""
    intake, events, start = Intake(), list[KafkaRecord](), 0
    for place in compress(count(), map(_HEADERS, origins)):
        headers = dict(origins[place].headers)
        is_new, kind = not _is_repeated_forward(headers, position), headers.get(HEADER, FORWARD)
        if is_new and kind == FORWARD:
            continue
        events += origins[start:place]
        start = place + 1
        if is_new:
            _take_events(events, reader, intake)
            _take_control(origins[place], kind, reader, intake)
            events = []
    _take_events([*events, *origins[start:]], reader, intake)
    return intake


def _take_events(origins: Sequence[KafkaRecord], reader: EventReader, intake: Intake) -> None:
    if not origins:
        return
    events, refused = reader.read_all([each.value for each in origins], [each.timestamp for each in origins])
    intake.records += events
    intake.origins += accepted(origins, refused)
    intake.refused += [(origins[place], error) for place, error in refused.items()]


def _take_control(origin: KafkaRecord, kind: bytes | None, reader: EventReader, intake: Intake) -> None:
    try:
        intake.records.append(_read_control(origin, kind, reader, intake))
        intake.origins.append(origin)
    except BadRecordError as error:
        intake.refused.append((origin, error.with_traceback(None)))


def source_of(headers: Mapping[str, bytes | None]) -> tuple[int, int] | None:
    """The partition and offset that a record was forwarded from, if it was."""
    source = _SOURCE.fullmatch(headers.get(SOURCE_HEADER) or b"")
    return source and (int(source[1]), int(source[2]))


def _is_repeated_forward(headers: Mapping[str, bytes | None], position: Position) -> bool:
    if not (source := source_of(headers)):
        return False
    partition, offset = source
    if offset <= position.forwarded.get(partition, -1):
        return True
    position.forwarded[partition] = offset
    return False


def _read_control(origin: KafkaRecord, kind: bytes | None, reader: EventReader, intake: Intake) -> Record:
    if (size := len(origin.value or b"")) > LARGEST_RECORD_BYTES:
        raise BadRecordError("too_large", f"expected at most {LARGEST_RECORD_BYTES} bytes, found {size}")
    record = read_control(kind, origin.value, reader)
    if isinstance(record, Tick):
        # One worker with a wrong date would otherwise breach, and then abandon, every case.
        if record.time > origin.timestamp + HOUR:
            raise BadRecordError(
                "future_time", f"tick {rfc3339(record.time)} is over an hour after its arrival"
            )
        intake.clocks.add(record.clock)
    return record
