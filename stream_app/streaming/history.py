"""The events topic read back as the workers took it in, whatever its number of partitions was at the time."""

from collections.abc import Iterator, Sequence
from heapq import merge
from operator import itemgetter

from stream_app.engine.records import Record, Tick
from stream_app.engine.wire import EventReader
from stream_app.progress import Advance, task
from stream_app.store.redis_layout import Position
from stream_app.streaming.intake import source_of, take_in
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.reader import read


def history(
    kafka: KafkaConnection,
    topic: str,
    held: Sequence[range],
    spans: Sequence[range],
    reader: EventReader,
    positions: Sequence[Position],
) -> Iterator[tuple[int, Record]]:
    """The records in `spans` with their partitions, in order of arrival. It keeps `positions` up to date.

    A record that was forwarded is left out: its copy stands for it, in the place where that took effect.
    """
    forwarded = _forwarded(kafka, topic, held)

    def arrivals(partition: int, advance: Advance) -> Iterator[tuple[int, int, Record]]:
        position, reached = positions[partition], spans[partition].start
        left, first = forwarded[partition], held[partition].start
        for _, origins, next_offset in read(kafka, topic, {partition: spans[partition]}):
            intake = take_in(origins, reader, position)
            position.clock_kind = next(iter(intake.clocks), position.clock_kind)
            for origin, record in zip(intake.origins, intake.records, strict=True):
                if left[origin.offset - first]:
                    continue
                if not isinstance(record, Tick):
                    position.last_input = origin.timestamp
                yield origin.timestamp, partition, record
            advance(next_offset - reached)
            reached = next_offset

    with task("Rebuilding", total=sum(map(len, spans))) as advance:
        partitions = [arrivals(partition, advance) for partition in range(len(spans))]
        yield from map(itemgetter(1, 2), merge(*partitions, key=itemgetter(0)))


def _forwarded(kafka: KafkaConnection, topic: str, held: Sequence[range]) -> list[bytearray]:
    """For each offset that a partition holds, whether a copy of its record is on another partition."""
    flags = [bytearray(len(offsets)) for offsets in held]
    with task("Looking for forwarded events", total=sum(map(len, held))) as advance:
        for _, records, _ in read(kafka, topic, dict(enumerate(held))):
            sources = (source_of(dict(each.headers)) for each in records if each.headers)
            for partition, offset in filter(None, sources):
                if partition < len(held) and offset in held[partition]:
                    flags[partition][offset - held[partition].start] = True
            advance(len(records))
    return flags
