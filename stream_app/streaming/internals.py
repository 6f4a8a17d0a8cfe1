"""Every private name of Faust and aiokafka that Casecast uses. pyproject.toml pins their versions exactly.

Faust spends about 110 µs on each event before an agent sees it, and loses the event if the agent fails.
Here its consumer keeps the group membership, and an agent pulls whole fetches, still in Kafka's own batches.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from itertools import chain, count, islice, repeat
from typing import Any, TypeVar

import faust
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition
from aiokafka.consumer.fetcher import FetchError
from aiokafka.errors import CorruptRecordException, KafkaError
from faust.app import BootStrategy
from faust.tables.manager import TableManager
from faust.transport.drivers import aiokafka as driver
from faust.web.drivers.aiohttp import Web
from mode.utils.futures import notify

from stream_app.streaming.fetch import Cursor, Fetch, Fetched, Headers

T = TypeVar("T")

_POLL_SECONDS = 0.25
_SILENT_BROKER_MS = 5_000


def record_batches(
    producer: AIOKafkaProducer, keys: Sequence[Any], values: Sequence[Any], headers: Sequence[Headers]
) -> Iterator[Any]:
    """Fill the producer's batches without a Python call for each record."""
    start, now = 0, repeat(int(time.time() * 1000))
    columns = [keys, values, headers or [[]] * len(values)]
    following = [islice(column, 1, None) for column in columns]
    while start < len(values):
        batch, tried = producer.create_batch(), count()
        # A full batch has taken one record more than it holds, so each begins with one that is fetched anew.
        rest = [chain([column[start]], later) for column, later in zip(columns, following, strict=True)]
        # Either way the count runs one over: `append` refuses a record with None, or the keys run out.
        all(map(batch._builder.append, tried, now, *rest))
        batch._relative_offset = next(tried) - 1
        start += batch._relative_offset
        yield batch


class _ConsumerThread(driver.AIOKafkaConsumerThread):
    app: "WholeFetchApp"

    def _create_worker_consumer(self, transport: object) -> AIOKafkaConsumer:
        return AIOKafkaConsumer(group_id=self.app.conf.id, **self.app.consumer_options)

    async def fetch(self, cursor: Cursor) -> Fetch:
        consumer = self._ensure_consumer()
        try:
            with consumer._subscription.fetch_context():
                return await _fetch(consumer, cursor)
        except KafkaError as error:
            return Fetch(cursor.assignment, error=error)


async def _fetch(consumer: AIOKafkaConsumer, cursor: Cursor) -> Fetch:
    # A coordinator that has met an error waits, idle and silent, until it is asked.
    consumer._coordinator.check_errors()
    fetcher, subscription = consumer._fetcher, consumer._subscription
    if fetcher.error_future.done():
        raise RuntimeError("aiokafka's fetcher has stopped") from fetcher.error_future.exception()
    if subscription.reassignment_in_progress:
        await _wait(subscription.wait_for_assignment())
        return Fetch(None)
    assignment = subscription.subscription.assignment
    assigned: frozenset[TopicPartition] = assignment.tps
    if assigned is not cursor.assignment:
        return Fetch(assigned)
    held = {tp: assignment.state_value(tp) for tp in assigned if tp.partition in cursor.offsets}
    for tp, state in held.items():
        if not state.has_valid_position or state.position != cursor.offsets[tp.partition]:
            consumer.seek(tp, cursor.offsets[tp.partition])
    if held.keys().isdisjoint(fetcher._records):
        await _wait(fetcher._create_fetch_waiter())
    if not assignment.active:
        return Fetch(None)
    parts = [_take(fetcher, tp, state) for tp, state in held.items() if tp in fetcher._records]
    heard_since = time.time() * 1000 - _SILENT_BROKER_MS
    answered = all((state.timestamp or 0) > heard_since for state in held.values())
    ends = {tp.partition: state.lso for tp, state in held.items() if state.lso is not None}
    return Fetch(assigned, parts, ends, answered)


async def _wait(signal: asyncio.Future[Any]) -> None:
    timer = signal.get_loop().call_later(_POLL_SECONDS, notify, signal)
    await signal
    timer.cancel()


def _take(fetcher: Any, tp: TopicPartition, state: Any) -> Fetched:
    """Take a partition's answer, and let the fetcher ask for the next while this one is processed."""
    result = fetcher._records.pop(tp)
    fetcher._notify(fetcher._wait_consume_future)
    if isinstance(result, FetchError):
        result.check_raise()
    answer = result._partition_records
    answer._records_iterator = None  # it holds the answer in a reference cycle
    start, batches = answer.next_fetch_offset, []
    while answer._records.has_next():
        batch = answer._records.next_batch()
        if not batch.validate_crc():
            raise CorruptRecordException(f"a batch of {tp} has a wrong checksum")
        if not batch.is_transactional or _is_committed_data(answer, batch):
            batches.append(batch)
        state.consumed_to(batch.next_offset)
    return Fetched(tp.partition, start, state.position, batches)


def _is_committed_data(answer: Any, batch: Any) -> bool:
    answer._consume_aborted_up_to(batch.base_offset)
    if batch.is_control_batch:
        answer._aborted_producers.discard(batch.producer_id)
        return False
    return batch.producer_id not in answer._aborted_producers


class _Consumer(driver.Consumer):
    _thread: _ConsumerThread

    def _new_consumer_thread(self) -> _ConsumerThread:
        return _ConsumerThread(self, loop=self.loop, beacon=self.beacon)

    async def in_thread(self, work: Coroutine[Any, Any, T]) -> T:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._thread.thread_loop))

    async def _drain_messages(self, fetcher: object) -> None:
        """Nothing is pushed to agents: they pull."""

    async def perform_seek(self) -> None:
        """Offsets come from Redis, with each pull."""

    async def verify_all_partitions_active(self) -> None:
        """This would watch Faust's own acknowledgements, of which there are none."""


class _Transport(driver.Transport):
    Consumer = _Consumer


class _NoTables(TableManager):
    async def on_start(self) -> None:
        """Faust's own waits a second for tables to be declared."""
        await self._update_channels()
        await self.recovery.start()


class _BareWeb(Web):
    def _enabled_blueprints(self) -> list[Any]:
        """None of Faust's own pages."""
        return []


class _WithoutProducer(BootStrategy):
    enable_kafka_producer = False


class _Fetches(faust.Topic):
    app: "WholeFetchApp"

    async def __anext__(self) -> Any:
        return await self.app.consumer.in_thread(self.app.consumer._thread.fetch(self.app.cursor()))


class WholeFetchApp(faust.App):
    """An app whose topic yields a `Fetch` at a time, from wherever `cursor()` then says."""

    consumer: _Consumer
    web: _BareWeb
    BootStrategy = _WithoutProducer

    def __init__(
        self, group: str, consumer_options: Mapping[str, Any], cursor: Callable[[], Cursor], **settings: Any
    ) -> None:
        self.consumer_options, self.cursor = consumer_options, cursor
        super().__init__(
            group,
            Topic=_Fetches,
            TableManager=_NoTables,
            env={},
            topic_disable_leader=True,
            stream_wait_empty=False,
            **settings,
        )

    async def commit_offsets(self, topic: str, offsets: Mapping[int, int]) -> None:
        by_partition = {TopicPartition(topic, partition): offset for partition, offset in offsets.items()}
        await self.consumer.in_thread(self.consumer._thread._ensure_consumer().commit(by_partition))

    def _new_transport(self) -> _Transport:
        return _Transport(self.conf.broker, self)

    def _new_web(self) -> Web:
        return _BareWeb(self)

    def _create_directories(self) -> None:
        """Nothing is kept on disk."""

    def _on_rebalance_when_stopped(self) -> None:
        """Faust would close the consumer from the wrong thread, without leaving the group."""
