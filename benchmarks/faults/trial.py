"""One run: traffic, a list of faults, and the verdict."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.faults.catalogue import FAULTS
from benchmarks.faults.producer import CarelessProducer
from benchmarks.faults.stage import Stage
from benchmarks.faults.verdict import Verdict, judge
from benchmarks.rig.deployment import Deployment
from benchmarks.rig.traffic import events_per_case
from deploy.services import Kafka, Redis
from stream_app.engine.records import ClockKind
from stream_app.process.times import DAY
from stream_app.progress import note

# Long enough for closed cases to be deleted.
_REPLAYED_TIME = 120 * DAY


@dataclass(frozen=True)
class Plan:
    faults: Sequence[str]
    events: int
    """At least: more are sent while a fault lasts."""
    seed: int = 0
    clock: ClockKind = "replay"
    checks_versions: bool = True


class Outcome(NamedTuple):
    verdict: Verdict
    sent: Counter[str]
    slowest_leave: float
    """Seconds from SIGTERM to a worker's end."""


def shuffled_faults(count: int, seed: int) -> list[str]:
    """Every fault comes once before any comes again."""
    random, faults = Random(seed), list[str]()
    while len(faults) < count:
        faults += random.sample(list(FAULTS), len(FAULTS))
    return faults[:count]


def run(plan: Plan, kafka: Kafka, redis: Redis, bundle: Path, folder: Path) -> Outcome:
    """The servers will be killed and started again, so nobody else may be using them."""
    with Deployment(kafka.address, redis.url, bundle, folder) as deployment:
        spacing = int(_REPLAYED_TIME * events_per_case() / plan.events)
        producer = CarelessProducer(deployment, plan.clock, spacing, Random(plan.seed))
        burst = -(-plan.events // max(1, len(plan.faults)))
        stage = Stage(
            kafka, redis, deployment, producer, Random(plan.seed), plan.clock, burst, plan.checks_versions
        )
        stage.recover()
        leaves = [_strike(name, stage) or 0.0 for name in plan.faults]
        producer.send(max(0, plan.events - producer.sent["events"]))
        _wind_down(stage)
        return Outcome(judge(deployment, producer.sent["records"]), producer.sent, max(leaves, default=0.0))


def _strike(name: str, stage: Stage) -> float | None:
    started = time.monotonic()
    measured = FAULTS[name](stage)
    stage.recover()
    note(
        f"{name}: over after {time.monotonic() - started:.1f} s, at {stage.producer.sent['events']:,} events"
    )
    return measured


def _wind_down(stage: Stage) -> None:
    stage.producer.finish()
    stage.deployment.catch_up()
    stage.deployment.catch_up()  # with what was forwarded meanwhile
    for worker in stage.workers:
        worker.stop()
