"""Cutting a fetch into batches. A worker commits each partition once a round, so a round may hold it once."""

from random import Random
from types import SimpleNamespace

import pytest

from stream_app.streaming.fetch import Fetched, rounds

_MOST_BYTES, _LARGEST_VALUE = 2_000, 3_000


def _fetched(partition, random):
    """With gaps in the offsets, as transactions leave, and a first batch that begins too early."""
    offsets = sorted(random.sample(range(200), random.randrange(60)))
    values = [None, b"", b"x" * 10, b"x" * 300, b"x" * _LARGEST_VALUE]
    records = [SimpleNamespace(offset=offset, value=random.choice(values)) for offset in offsets]
    size, start = random.randrange(1, 30), random.randrange(20)
    batches = [iter(records[first : first + size]) for first in range(0, len(records), size)]
    return Fetched(partition, start, 200, batches), [each for each in records if each.offset >= start]


@pytest.mark.parametrize("seed", range(30))
def test_every_record_comes_once_in_order_with_the_offset_after_it(seed):
    random = Random(seed)
    parts, unread = zip(*[_fetched(partition, random) for partition in range(4)], strict=True)
    reached = {}
    for slices in rounds(parts, _MOST_BYTES):
        assert len({each.partition for each in slices}) == len(slices)
        held = sum(len(record.value or b"") for each in slices for record in each.records)
        assert held <= _MOST_BYTES + _LARGEST_VALUE
        for partition, records, reached[partition] in slices:
            assert records == [each for each in unread[partition] if each.offset < reached[partition]]
            del unread[partition][: len(records)]
    assert reached == dict.fromkeys(range(4), 200)
