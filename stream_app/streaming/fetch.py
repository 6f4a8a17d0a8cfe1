"""Kafka's records, and how they pass from the consumer's thread to the agent."""

import codecs
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol

LARGEST_RECORD_BYTES = 1_000_000
"""What a broker with default settings takes, less some room for headers."""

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

    def slices(self, size: int) -> Iterator[Slice]:
        records: list[KafkaRecord] = []
        for batch in self.batches:
            try:
                records += batch
            except UnicodeDecodeError:
                with lenient_header_names():
                    records += iter(batch.__next__, None)
            # Kafka answers with whole batches, so the first may begin before the offset asked for.
            if records and records[0].offset < self.start:
                records = [record for record in records if record.offset >= self.start]
            while len(records) > size:
                yield Slice(self.partition, records[:size], records[size].offset)
                del records[:size]
        yield Slice(self.partition, records, self.next_offset)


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


def rounds(parts: Iterable[Fetched], size: int) -> Iterator[list[Slice]]:
    """Slices to publish together: under twice `size` records in all, and one at most of each partition."""
    gathered: list[Slice] = []
    for part in parts:
        for records in part.slices(size):
            gathered.append(records)
            if sum(len(each.records) for each in gathered) >= size:
                yield gathered
                gathered = []
    if gathered:
        yield gathered
