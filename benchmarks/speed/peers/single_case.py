"""Calling the engine for one case, whose stored bytes a framework keeps under its key."""

from collections.abc import Sequence

from benchmarks.speed.peers.job import Job
from benchmarks.speed.peers.shard import CACHED_CASES
from stream_app.engine.step import Step
from stream_app.process.times import NO_TIME
from stream_app.store.runner import Runner


class SingleCase:
    """It is its runner's store. Without ticks, a case's timers fire when its next event comes."""

    clock = NO_TIME

    def __init__(self, job: Job) -> None:
        self._job, self._runner = job, Runner(job.engine, self, CACHED_CASES)
        self._stored: bytes | None = None

    def run(self, events: list[bytes], stored: bytes | None) -> tuple[Step, bytes | None]:
        """What to publish, and what to store."""
        self._stored = stored
        [step] = self._runner.run(self._job.records((event, None) for event in events))
        return step, self._stored

    def load(self, case_ids: Sequence[str]) -> list[bytes]:
        return [self._stored] if self._stored else []

    def save(self, step: Step) -> None:
        [self._stored] = step.changed.values
