"""Kafka's records, and how they pass from the consumer's thread to the agent."""

import codecs
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, NamedTuple, Protocol

LARGEST_RECORD_BYTES = 1_000_000
"""What a broker with default settings takes, less some room for headers."""

_OVERHEAD_BYTES = 1_300  # a record costs a prediction, however short it is

Headers = Sequence[tuple[str, bytes | None]]


class KafkaRecord(Protocol):
    offset: int
    timestamp: int
    key: bytes | None
    value: bytes | None
    headers: Headers


@contextmanager
def lenient_header_names() -> Iterator[None]:
    """Kafka passes on a header name that is not UTF-8. aiokafka's compiled reader cannot get past one, and
    has no option for it, so for a moment the whole process decodes leniently.
    """
    codecs.register_error("strict", codecs.replace_errors)
    try:
        yield
    finally:
        codecs.register_error("strict", codecs.strict_errors)


class Slice(NamedTuple):
    """Consecutive records of one partition, and the offset to read after them."""

    partition: int
    records: list[KafkaRecord]
    next_offset: int


class Fetched(NamedTuple):
    """A partition's committed records from `start` to before `next_offset`, not yet decompressed."""

    partition: int
    start: int
    next_offset: int
    batches: list[Iterator[KafkaRecord]]

    def slices(self, most_bytes: int) -> Iterator[tuple[Slice, int]]:
        """Each with its size. That of all but the last is `most_bytes`, or up to one record more."""
        records: list[KafkaRecord] = []
        bounds = [0]  # the bytes before each record, and after the last
        for arrived in map(self._records_of, self.batches):
            records += arrived
            sizes = [len(record.value or b"") + _OVERHEAD_BYTES for record in arrived]
            bounds += accumulate(sizes, initial=bounds.pop())
            while (count := bisect_left(bounds, bounds[0] + most_bytes)) < len(records):
                yield Slice(self.partition, records[:count], records[count].offset), bounds[count] - bounds[0]
                del records[:count], bounds[:count]
        yield Slice(self.partition, records, self.next_offset), bounds[-1] - bounds[0]

    def _records_of(self, batch: Iterator[KafkaRecord]) -> list[KafkaRecord]:
        records: list[KafkaRecord] = []
        try:
            records += batch
        except UnicodeDecodeError:
            with lenient_header_names():
                records += iter(batch.__next__, None)
        # Kafka answers with whole batches, so the first may begin before the offset asked for.
        if records and records[0].offset < self.start:
            return [record for record in records if record.offset >= self.start]
        return records


class Cursor(NamedTuple):
    """Where the agent stands: the assignment that it knows of, and the offset that it wants next."""

    assignment: Set[Any] | None
    offsets: Mapping[int, int]


class Fetch(NamedTuple):
    assignment: Set[Any] | None
    """A new object after every rebalance, and None during one."""
    parts: Sequence[Fetched] = ()
    ends: Mapping[int, int] = {}
    """The offset after each partition's last readable record."""
    answered: bool = False
    """Whether the leaders of all the partitions asked for were heard from just now."""
    error: Exception | None = None


def rounds(parts: Iterable[Fetched], most_bytes: int) -> Iterator[list[Slice]]:
    """Slices to publish together: about `most_bytes` in all, and one at most of each partition."""
    gathered: list[Slice] = []
    room = most_bytes
    for part in parts:
        for records, size in part.slices(most_bytes):
            if gathered and size > room:
                yield gathered
                gathered, room = [], most_bytes
            gathered.append(records)
            room -= size
    if gathered:
        yield gathered
