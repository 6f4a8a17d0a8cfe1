"""Servers, workers and traffic for the faults to act on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from random import Random
from signal import Signals
from typing import TypeVar

from benchmarks.faults.launcher import launch
from benchmarks.faults.producer import CarelessProducer
from benchmarks.faults.traps import Place, Traps
from benchmarks.rig.deployment import Deployment
from benchmarks.rig.waiting import until
from benchmarks.rig.workers import WorkerProcess
from deploy.services import Kafka, Redis

T = TypeVar("T")

REDIS_SETTINGS = {"enable-debug-command": "local"}
WORKERS = 2
_TRICKLE = 10
_CACHE_SIZES = (60, 600, 50_000)


@dataclass
class Stage:
    kafka: Kafka
    redis: Redis
    deployment: Deployment
    producer: CarelessProducer
    random: Random
    clock: str
    burst: int
    """How many events to send just before a fault strikes."""
    checks_versions: bool

    def __post_init__(self) -> None:
        self.workers = self.deployment.workers
        self._traps = Traps(self.deployment.folder / "traps")
        self._started = 0

    def start_worker(self) -> WorkerProcess:
        """Small caches keep reads from Redis busy; a large one holds stale cases for longest."""
        self._started += 1
        return self.deployment.start_worker(
            *("--clock", self.clock, "--session-timeout", "3s"),
            *("--cached-cases", str(_CACHE_SIZES[self._started % len(_CACHE_SIZES)])),
            program=partial(launch, self._traps, self.checks_versions),
        )

    def surge(self) -> None:
        """Leave the workers with a backlog."""
        self.producer.send(self.burst)

    def wait(self, condition: Callable[[], T | None], what: str) -> T:
        """Events keep coming meanwhile."""
        return until(lambda: self.producer.send(_TRICKLE) or condition(), what, pause=0.1)

    def trap(self, place: Place, signal: Signals) -> WorkerProcess:
        """The worker that walks into it, which then no longer counts among the workers."""
        share = self.random.randrange(self.burst)
        self.producer.send(share)
        self._traps.set(place, signal)
        self.producer.send(self.burst - share)
        pid = self.wait(self._traps.victim, f"a worker to get {place}")
        [victim] = [worker for worker in self.workers if worker.process.pid == pid]
        self.workers.remove(victim)
        return victim

    def progress(self) -> None:
        """Wait until every partition is saved beyond all that has been sent."""
        ends = [end + 1 for end in self.deployment.flushed()]
        self.wait(lambda: self.deployment.has_saved(ends), "every partition to move on")

    def outage_noticed(self) -> None:
        self.wait(lambda: not any(worker.is_ready() for worker in self.workers), "/readyz to fail")

    def recover(self) -> None:
        while len(self.workers) < WORKERS:
            self.start_worker()
        self.wait(self.deployment.is_ready, "the workers to share the partitions")
        self.progress()
