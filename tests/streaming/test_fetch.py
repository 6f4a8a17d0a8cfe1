from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.streaming.fetch import Fetched, rounds

LIMIT, LARGEST = 1_000, 1_500
values = st.none() | st.integers(0, LARGEST).map(bytes) | st.just(b"small")
answers = st.lists(st.lists(values, min_size=1, max_size=30), min_size=1, max_size=4)


def fetched(partition, batches, start):
    offsets = iter(range(end := sum(map(len, batches))))
    records = [[SimpleNamespace(offset=next(offsets), value=value) for value in batch] for batch in batches]
    return Fetched(partition, start, end, list(map(iter, records)))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(answers, max_size=3), st.integers(0, 1))
def test_rounds_are_bounded_and_hold_each_record_once_in_order(partitions, start):
    parts = [fetched(number, batches, start) for number, batches in enumerate(partitions)]
    reached = [start] * len(parts)
    for slices in rounds(parts, LIMIT):
        assert len({each.partition for each in slices}) == len(slices)
        sizes = [len(record.value or b"") for each in slices for record in each.records]
        assert sum(sizes[:-1]) <= LIMIT
        assert len(sizes) <= 20
        for partition, records, next_offset in slices:
            assert [record.offset for record in records] == list(range(reached[partition], next_offset))
            reached[partition] = next_offset
    assert reached == [part.next_offset for part in parts]
