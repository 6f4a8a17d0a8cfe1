"""Sorting a partition's Kafka records: for the engine, for the dead letters, or for another partition."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from stream_app.engine.control import HEADER, read_control
from stream_app.engine.records import BadRecordError, ClockKind, Record, Tick
from stream_app.engine.wire import EventReader
from stream_app.process.times import HOUR, rfc3339
from stream_app.store.redis_layout import Position
from stream_app.streaming.fetch import LARGEST_RECORD_BYTES, Headers, KafkaRecord
from stream_app.streaming.partitioning import homes

FORWARD = b"forward"
SOURCE_HEADER = "casecast-source"
_SOURCE = re.compile(rb"(\d{1,9}):(\d{1,18})")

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

    def set_strays_aside(self, partition: int, partitions: int, at_home: Container[str]) -> None:
        """`at_home` are cases known to belong here, which need no hashing."""
        named = {record.case_id for record in self.records if not isinstance(record, Tick)}
        away = {
            case_id: home
            for case_id, home in homes_of([each for each in named if each not in at_home], partitions).items()
            if home != partition
        }
        if not away:
            return
        pairs = zip(self.records, self.origins, strict=True)
        self.records, self.origins = [], []
        for record, origin in pairs:
            if isinstance(record, Tick) or record.case_id not in away:
                self.records.append(record)
                self.origins.append(origin)
            else:
                self.strays.append(Stray(away[record.case_id], record.case_id, origin))


def homes_of(case_ids: list[str], partitions: int) -> dict[str, int]:
    places = homes(list(map(str.encode, case_ids)), partitions).tolist() if case_ids else []
    return dict(zip(case_ids, places, strict=True))


def take_in(origins: Iterable[KafkaRecord], reader: EventReader, position: Position) -> Intake:
    """Decode the records, and note the forwards among them in `position`."""
    intake, read = Intake(), reader.read
    records, kept = intake.records, intake.origins
    for origin in origins:
        try:
            if not origin.headers:
                records.append(read(origin.value, origin.timestamp))
            elif not _is_repeated_forward(origin, position):
                records.append(_read_marked(origin, reader, intake))
            else:
                continue
            kept.append(origin)
        except BadRecordError as error:
            intake.refused.append((origin, error.with_traceback(None)))
    return intake


def source_of(origin: KafkaRecord) -> tuple[int, int] | None:
    """The partition and offset that a record was forwarded from, if it was."""
    source = _SOURCE.fullmatch(dict(origin.headers).get(SOURCE_HEADER) or b"")
    return source and (int(source[1]), int(source[2]))


def _is_repeated_forward(origin: KafkaRecord, position: Position) -> bool:
    if not (source := source_of(origin)):
        return False
    partition, offset = source
    if offset <= position.forwarded.get(partition, -1):
        return True
    position.forwarded[partition] = offset
    return False


def _read_marked(origin: KafkaRecord, reader: EventReader, intake: Intake) -> Record:
    kind = dict(origin.headers).get(HEADER, FORWARD)
    if kind == FORWARD:
        return reader.read(origin.value, origin.timestamp)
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
