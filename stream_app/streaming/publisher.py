"""Producing many records at once."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaTimeoutError

from stream_app.streaming.fetch import Headers
from stream_app.streaming.internals import record_batches
from stream_app.streaming.kafka_connection import KafkaConnection

_BATCH_BYTES = 512 * 1024
_REQUEST_SECONDS = 10


class Parcel(NamedTuple):
    """Records for one partition, in columns. `headers` is empty if no record has any."""

    topic: str
    partition: int
    keys: Sequence[bytes | None]
    values: Sequence[bytes | None]
    headers: Sequence[Headers] = ()


class Publisher:
    """An `idempotent` one never writes a record twice, but is of no more use after an error."""

    def __init__(self, kafka: KafkaConnection, *, idempotent: bool) -> None:
        self._producer = AIOKafkaProducer(
            client_id="casecast",
            acks="all",
            enable_idempotence=idempotent,
            max_batch_size=_BATCH_BYTES,
            request_timeout_ms=_REQUEST_SECONDS * 1000,
            **kafka.client_options,
        )

    async def start(self) -> None:
        await self._producer.start()

    async def stop(self) -> None:
        """Records that are still unacknowledged have been given up on: do not wait for them."""
        await asyncio.wait([asyncio.create_task(self._producer.stop())], timeout=1)

    async def publish(self, parcels: Iterable[Parcel]) -> None:
        """Returns when Kafka has acknowledged every record. On an error, a prefix of each parcel arrived."""
        await asyncio.gather(*[self._send(parcel) for parcel in parcels if parcel.values])

    async def _send(self, parcel: Parcel) -> None:
        # One batch at a time: a later one must never arrive in place of an earlier one that failed.
        for batch in record_batches(self._producer, parcel.keys, parcel.values, parcel.headers):
            try:
                async with asyncio.timeout(3 * _REQUEST_SECONDS):
                    await (await self._producer.send_batch(batch, parcel.topic, partition=parcel.partition))
            except TimeoutError:
                raise KafkaTimeoutError(f"no acknowledgement from {parcel.topic}") from None


@contextmanager
def sending(kafka: KafkaConnection) -> Iterator[Callable[[Iterable[Parcel]], None]]:
    """For the tools: a blocking `publish` that writes each record exactly once, or fails."""

    async def started() -> Publisher:
        publisher = Publisher(kafka, idempotent=True)
        await publisher.start()
        return publisher

    with kafka.explained(), asyncio.Runner() as runner:
        publisher = runner.run(started())
        try:
            yield lambda parcels: runner.run(publisher.publish(parcels))
        finally:
            runner.run(publisher.stop())
