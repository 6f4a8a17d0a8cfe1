"""A deployment with a Redis of its own, and the cost of one batch there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.traffic import sample_bundle
from benchmarks.rig.waiting import until
from deploy.services import Redis
from stream_app.engine.records import ClockKind

MEGABYTE = 1_000_000
_ROUNDS = 100

Probe = tuple[Deployment, Callable[[int], None]]
"""A deployment with one worker, and what sends it the one record of a round."""


@dataclass
class Site:
    broker: str
    folder: Path
    predictor: str

    @contextmanager
    def deployment(self, clock: ClockKind = "replay") -> Iterator[Deployment]:
        """With one worker, which is ready and has default settings."""
        bundle, folder = self.folder / f"{clock}-model", Path(mkdtemp(dir=self.folder))
        if not bundle.exists():
            sample_bundle(bundle, self.predictor, clock)
        with Redis(folder) as redis, Deployment(self.broker, redis.url, bundle, folder) as deployment:
            deployment.start_worker("--clock", clock)
            until(deployment.is_ready, "the worker to start")
            yield deployment


def redis_bytes(deployment: Deployment) -> int:
    return deployment.redis.info("memory")["used_memory"]


def median_batch_seconds(probes: Mapping[str, Probe]) -> dict[str, float]:
    """From decoding to commit, by the worker's own metric. Probes take turns, so noise falls on all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in probes}
    for number in range(_ROUNDS):
        for name, (deployment, send) in probes.items():
            [worker] = deployment.workers
            before = worker.metrics()["casecast_batch_duration_seconds_sum"]
            send(number)
            deployment.catch_up()
            seconds[name].append(worker.metrics()["casecast_batch_duration_seconds_sum"] - before)
    return {name: median(times) for name, times in seconds.items()}
