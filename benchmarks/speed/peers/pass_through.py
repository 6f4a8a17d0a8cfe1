"""The limit: aiokafka copies each event to the predictions topic, in batches, and does nothing else."""

import asyncio
import gc
from argparse import ArgumentParser

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, ConsumerRecord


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


async def main(name: str, broker: str, state: str) -> None:
    reading = {"group_id": f"{name}.{state.rpartition('/')[2]}", "auto_offset_reset": "earliest"}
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
    parser = ArgumentParser()
    for option in ("--name", "--broker", "--state"):
        parser.add_argument(option, required=True)
    asyncio.run(main(**vars(parser.parse_known_args()[0])))
