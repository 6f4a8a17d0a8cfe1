"""The limit: aiokafka copies each event to the predictions topic, in batches, and does nothing else."""

import asyncio
import gc

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord

from benchmarks.speed.peers.arguments import arguments


async def copy(producer: AIOKafkaProducer, records: list[ConsumerRecord], topic: str, partition: int) -> None:
    batch, acknowledgements = producer.create_batch(), []
    for record in records:
        if record.headers:
            continue
        while batch.append(key=record.key, value=record.value, timestamp=record.timestamp) is None:
            acknowledgements.append(await producer.send_batch(batch, topic, partition=partition))
            batch = producer.create_batch()
    if batch.record_count():
        acknowledgements.append(await producer.send_batch(batch, topic, partition=partition))
    await asyncio.gather(*acknowledgements)


async def main(name: str, broker: str, group: str) -> None:
    reading = {"group_id": group, "auto_offset_reset": "earliest", "session_timeout_ms": 30_000}
    async with (
        AIOKafkaConsumer(f"{name}.events", bootstrap_servers=broker, **reading) as consumer,
        AIOKafkaProducer(bootstrap_servers=broker, acks="all", max_batch_size=512 * 1024) as producer,
    ):
        gc.freeze()
        gc.set_threshold(50_000, 20, 100)
        while True:
            fetched = await consumer.getmany(timeout_ms=200, max_records=10_000)
            for place, records in fetched.items():
                await copy(producer, records, f"{name}.predictions", place.partition)


if __name__ == "__main__":
    given = arguments()
    asyncio.run(main(given.name, given.broker, given.group))
