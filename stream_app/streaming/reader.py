"""Reading a topic from a tool, outside any consumer group."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import KafkaTimeoutError

from stream_app.streaming.fetch import Slice, lenient_header_names
from stream_app.streaming.kafka_connection import KafkaConnection

FOREVER = 2**63 - 1
"""As the end of a span: keep following the partition."""
_PATIENCE_SECONDS = 60


def read(kafka: KafkaConnection, topic: str, spans: Mapping[int, range]) -> Iterator[Slice]:
    """The committed records at each partition's span of offsets, in order within a partition."""
    wanted = {TopicPartition(topic, partition): span for partition, span in spans.items() if span}
    if not wanted:
        return
    # Several may be open at once, so none makes its loop the thread's.
    with kafka.explained(), asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        consumer = runner.run(_consumer(kafka, wanted))
        try:
            while wanted:
                yield from runner.run(_next_slices(consumer, wanted))
        finally:
            runner.run(consumer.stop())


async def _consumer(kafka: KafkaConnection, wanted: Mapping[Any, range]) -> AIOKafkaConsumer:
    consumer = AIOKafkaConsumer(
        client_id="casecast",
        isolation_level="read_committed",
        auto_offset_reset="none",
        **kafka.client_options,
    )
    await consumer.start()
    consumer.assign(list(wanted))
    for partition, span in wanted.items():
        consumer.seek(partition, span.start)
    return consumer


async def _next_slices(consumer: AIOKafkaConsumer, wanted: dict[Any, range]) -> list[Slice]:
    """Takes finished partitions out of `wanted`."""
    started, slices = time.monotonic(), list[Slice]()
    while not slices:
        with lenient_header_names():
            fetched = await consumer.getmany(*wanted, timeout_ms=200)
        for partition, span in list(wanted.items()):
            position = min(await consumer.position(partition), span.stop)
            records = [record for record in fetched.get(partition, ()) if record.offset < span.stop]
            if records or position == span.stop:
                slices.append(Slice(partition.partition, records, position))
            if position == span.stop:
                consumer.pause(partition)
                del wanted[partition]
            elif span.stop != FOREVER and time.monotonic() - started > _PATIENCE_SECONDS:
                raise KafkaTimeoutError(f"no answer from {partition.topic}")
    return slices
