from aiokafka.partitioner import DefaultPartitioner
from hypothesis import given
from hypothesis import strategies as st

from stream_app.streaming.partitioning import homes


@given(st.lists(st.binary(max_size=40)), st.integers(1, 100))
def test_a_key_goes_where_a_murmur2_client_puts_it(keys, partitions):
    numbers = list(range(partitions))
    assert homes(keys, partitions).tolist() == [DefaultPartitioner()(key, numbers, numbers) for key in keys]
