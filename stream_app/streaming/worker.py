"""The commit protocol. docs/guarantees.md says what a crash at each numbered step does."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence, Set
from typing import Any, Protocol

from aiokafka.errors import KafkaError

from stream_app.engine.engine import Engine
from stream_app.store.redis_layout import check_writable
from stream_app.store.redis_store import StaleStoreError
from stream_app.streaming.cluster import open_cluster
from stream_app.streaming.fetch import Cursor, Fetch, Slice, rounds
from stream_app.streaming.health import Health
from stream_app.streaming.live_clock import live_ticks
from stream_app.streaming.outages import passing_trouble
from stream_app.streaming.partition import Batch, Partition
from stream_app.streaming.publisher import Publisher
from stream_app.streaming.resume import check_eviction, check_layout, open_stores
from stream_app.streaming.settings import WorkerSettings

log = logging.getLogger("casecast")

# Large, so that a case with several events in a batch is saved once; but a batch takes some ten times its
# size in memory. Without a backlog, batches are as small as what has arrived.
_BATCH_BYTES = 8_000_000
_CHORES_EVERY_SECONDS = 1
_SOONEST_RETRY_SECONDS, _LATEST_RETRY_SECONDS = 0.5, 5

CommitOffsets = Callable[[str, Mapping[int, int]], Awaitable[None]]


class Observer(Protocol):
    """Called on the agent's loop: be quick."""

    def assigned(self, partitions: Set[int]) -> None:
        """After each rebalance."""

    def committed(self, batch: Batch) -> None:
        """Once the batch is published and saved."""


class Worker:
    """Making one checks Kafka and Redis, and creates the missing topics."""

    def __init__(self, engine: Engine, settings: WorkerSettings) -> None:
        self.engine, self.settings = engine, settings
        self.redis = settings.redis.connect()
        with settings.redis.explained(), open_cluster(settings.kafka, engine.model.process) as cluster:
            check_eviction(self.redis)
            self.topics = cluster.create_missing(settings.partitions, settings.retention)
            check_layout(self.redis, engine, self.topics["events"])
        self.health = Health(settings.stall_after / 1000)
        self.observers: list[Observer] = []
        self.partitions: dict[int, Partition] = {}
        """Those that are being processed. Empty during a rebalance or an outage."""
        self._assignment: Set[Any] | None = None
        self._busy = asyncio.Lock()
        self._paused = self._stopping = False
        self._chores_at, self._topic_check_at = 0.0, self._next_topic_check()
        self._trouble: str | None = None
        self._topic_check: asyncio.Task[None] | None = None
        self._offset_commit: asyncio.Task[None] | None = None

    async def start(self, commit_offsets: CommitOffsets) -> None:
        self._commit_offsets = commit_offsets
        self.publisher = Publisher(self.settings.kafka, idempotent=False)
        await self.publisher.start()

    async def stop(self) -> None:
        await self.publisher.stop()

    def cursor(self) -> Cursor:
        return Cursor(self._assignment, {number: each.offset for number, each in self.partitions.items()})

    async def take(self, fetch: Fetch) -> None:
        """Outlasts what may pass, such as an outage. Any other error is raised, and ends the worker."""
        if fetch.assignment is not self._assignment:
            self._reassign(fetch.assignment)
        try:
            async with self._busy:
                await self._turn(fetch)
        except StaleStoreError:
            log.warning("Redis has changed behind this worker; reading its partitions again")
            self.partitions = {}
        except Exception as error:
            self.partitions = {}
            self._note_trouble(passing_trouble(error, self.settings))
            # Ever less often, since each attempt may publish the batch's outputs again.
            pause = max(_SOONEST_RETRY_SECONDS, self.health.idle_seconds / 8)
            await asyncio.sleep(min(pause, _LATEST_RETRY_SECONDS))

    async def pause(self) -> None:
        """Finish the batch in hand, so that the next owner repeats nothing. A new assignment resumes."""
        self._paused = True
        self.health.held_up("rebalancing")
        async with self._busy:
            pass

    async def drain(self) -> None:
        self._stopping = True
        await self.pause()
        await self._report_offsets()

    @property
    def _interrupted(self) -> bool:
        return self._paused or self._stopping

    def _reassign(self, assignment: Set[Any] | None) -> None:
        self._assignment, self.partitions, self._paused = assignment, {}, assignment is None
        if assignment is not None:
            log.info("Assigned partitions: %s", ", ".join(map(str, sorted(self._assigned))) or "none")
            for observer in self.observers:
                observer.assigned(self._assigned)

    @property
    def _assigned(self) -> set[int]:
        return {each.partition for each in self._assignment or ()}

    async def _turn(self, fetch: Fetch) -> None:
        if fetch.error:
            raise fetch.error
        if self._interrupted:
            return
        if self._assigned and not self.partitions:
            # 1. After a rebalance or an error, drop the cache and go back to where Redis stands.
            self.partitions = await asyncio.to_thread(self._open_partitions)
            return
        for number, end in fetch.ends.items():
            self.partitions[number].end = end
        parts = [part for part in fetch.parts if part.start == self.partitions[part.partition].offset]
        for slices in rounds(parts, _BATCH_BYTES):
            await self._process([(self.partitions[each.partition], each) for each in slices])
            if self._interrupted:
                return
        while due := [(partition, None) for partition in self.partitions.values() if partition.more_due]:
            await self._process(due)
            if self._interrupted:
                return
        await self._chores()
        if fetch.answered:
            self._note_progress()
        else:
            self.health.held_up("Kafka does not answer")

    def _open_partitions(self) -> dict[int, Partition]:
        # Or every attempt would publish the same outputs, only to find that they cannot be saved.
        check_writable(self.redis, self.engine.model.process.name)
        with open_cluster(self.settings.kafka, self.engine.model.process) as cluster:
            stores = open_stores(cluster, self.redis, self.engine, self._assigned)
        partitions = {
            number: Partition(number, end, store, self.engine, self.topics, self.settings.clock)
            for number, (store, end) in stores.items()
        }
        for partition in partitions.values():
            partition.runner.cache_size = self.settings.cached_cases // len(partitions)
        return partitions

    async def _process(self, work: Iterable[tuple[Partition, Slice | None]]) -> None:
        # 2. Read the cases that the cache lacks, with the version.  3. Run the engine.
        batches = [partition.run(records) for partition, records in work]
        # 4. Produce the outputs, and wait for every acknowledgement.
        await self.publisher.publish([each for batch in batches for each in batch.partition.parcels(batch)])
        self._save(batches)
        self._note_progress()
        await self._chores()

    def _save(self, batches: Sequence[Batch]) -> None:
        for batch in batches:
            # 5. Write the cases, timers, offset and a new version, if the version is still ours.
            batch.partition.commit(batch)
            for observer in self.observers:
                observer.committed(batch)

    async def _chores(self) -> None:
        if time.monotonic() < self._chores_at:
            return
        self._chores_at = time.monotonic() + _CHORES_EVERY_SECONDS
        if self._offset_commit is None or self._offset_commit.done():
            self._offset_commit = asyncio.create_task(self._report_offsets())
        self._watch_topic()
        for partition in self.partitions.values():
            # Without this, writes that Redis has lost would stay lost until the partition's next record.
            partition.store.check()
        if self.settings.clock == "live":
            await self.publisher.publish(live_ticks(self.topics["events"].name, self.partitions.values()))

    def _watch_topic(self) -> None:
        """A topic that is created again can grow past our offsets between two fetches, without any error."""
        if (check := self._topic_check) and check.done():
            self._topic_check = None
            check.result()
        if not self._topic_check and time.monotonic() > self._topic_check_at:
            self._topic_check = asyncio.create_task(asyncio.to_thread(self._check_topic))

    def _check_topic(self) -> None:
        with open_cluster(self.settings.kafka, self.engine.model.process) as cluster:
            check_layout(self.redis, self.engine, cluster.existing("events"))
        self._topic_check_at = self._next_topic_check()

    def _next_topic_check(self) -> float:
        return time.monotonic() + 2 * self.settings.session_timeout / 1000

    async def _report_offsets(self) -> None:
        # 6. Tell Kafka the offsets, for lag tools and for `rebuild`. The next second makes up for a failure.
        # A rebuild takes all outputs before them as published, so they wait for timers that are due.
        offsets = {number: each.offset for number, each in self.partitions.items() if not each.more_due}
        try:
            if offsets:
                await self._commit_offsets(self.topics["events"].name, offsets)
        except KafkaError as error:
            log.debug("Offsets were not reported: %s", error)

    def _note_progress(self) -> None:
        if self._trouble:
            log.info("Working again")
        self._trouble = None
        self.health.progress()

    def _note_trouble(self, trouble: str) -> None:
        if trouble != self._trouble:
            log.warning("%s; trying again until it passes", trouble)
        self._trouble = trouble
        self.health.held_up(trouble)
