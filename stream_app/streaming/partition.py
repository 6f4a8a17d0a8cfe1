"""A partition of the events topic while a worker owns it."""

import time
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from stream_app.engine.engine import Engine
from stream_app.engine.messages import keys_and_values
from stream_app.engine.records import ClockKind
from stream_app.engine.step import Step
from stream_app.errors import ServiceError
from stream_app.store.redis_store import RedisStore
from stream_app.store.runner import Runner
from stream_app.streaming.cluster import Role, Topic
from stream_app.streaming.dead_letters import dead_letter
from stream_app.streaming.fetch import Slice
from stream_app.streaming.intake import Intake, take_in
from stream_app.streaming.publisher import Parcel

# The cache only grows. Live, few cases come back sooner than this, so it would fill with those that are idle.
_CACHE_SECONDS = 30


class Batch(NamedTuple):
    partition: "Partition"
    intake: Intake
    """Its `refused` includes what the engine rejected."""
    step: Step
    started: float
    """By `time.perf_counter`."""


class Partition:
    """Commit each batch before running the next. After any error, open the partition again."""

    def __init__(
        self,
        number: int,
        end: int,
        store: RedisStore,
        engine: Engine,
        topics: Mapping[Role, Topic],
        clock: ClockKind,
    ) -> None:
        self.number, self.store = number, store
        self.runner = Runner(engine, store)
        self.offset = store.position.offset
        """Everything before it is published and saved."""
        self.first_end = self.end = end
        """The offset after its last record: when it was opened, and when Kafka last said."""
        self.more_due = True
        self._cached_since = time.monotonic()
        self._engine, self._topics, self._clock = engine, topics, clock
        self._check_clock(store.position.clock_kind)

    def run(self, fetched: Slice | None) -> Batch:
        """Without records, it fires the timers that are still due."""
        started, position = time.perf_counter(), self.store.position
        intake = Intake()
        if fetched:
            intake = take_in(fetched.records, self._engine.reader, position)
            intake.set_strays_aside(self.number, self._topics["events"].partitions, self.runner.cache.ids)
            position.offset = fetched.next_offset
            position.last_input = intake.last_arrival or position.last_input
        for clock in intake.clocks:
            self._check_clock(clock)
            position.clock_kind = clock
        step = self.runner.step(intake.records)
        intake.refused += [(intake.origins[place], error) for place, error in step.rejected]
        return Batch(self, intake, step, started)

    def parcels(self, batch: Batch) -> Iterator[Parcel]:
        events = self._topics["events"].name
        yield Parcel(*self._place("predictions"), batch.step.predictions.keys, batch.step.predictions.values)
        yield Parcel(*self._place("alerts"), *keys_and_values(batch.step.alerts))
        if letters := [dead_letter(*refusal, events, self.number) for refusal in batch.intake.refused]:
            yield Parcel(*self._place("dead-letters"), *zip(*letters, strict=True))
        strays = sorted(batch.intake.strays, key=lambda stray: stray.home)
        for home, bound in groupby(strays, key=lambda stray: stray.home):
            forwards = [
                (each.case_id.encode(), each.origin.value, each.headers(self.number)) for each in bound
            ]
            yield Parcel(events, home, *zip(*forwards, strict=True))

    def commit(self, batch: Batch) -> None:
        self.runner.commit(batch.step)
        self.offset, self.more_due = self.store.position.offset, batch.step.more_due
        if time.monotonic() - self._cached_since > _CACHE_SECONDS:
            self._cached_since = time.monotonic()
            self.runner.empty_cache()

    def _place(self, role: Role) -> tuple[str, int]:
        topic = self._topics[role]
        return topic.name, self.number % topic.partitions

    def _check_clock(self, found: ClockKind | None) -> None:
        if found not in (None, self._clock):
            own = self._clock
            raise ServiceError(
                f"{self._topics['events'].name} has {found} ticks, and this worker's clock is {own}: "
                f"start it with --clock {found}, or give the {own} stream another --name"
            )
