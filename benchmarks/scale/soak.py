"""Memory under steady live traffic, in which cases open, are re-scored, close and are deleted."""

import time
from collections.abc import Iterator
from itertools import islice
from random import Random
from statistics import linear_regression, median

from benchmarks.rig.traffic import HASTE, events_per_case, occurrences
from benchmarks.scale.site import MEGABYTE, Site, redis_bytes
from stream_app.process.times import SECOND
from stream_app.progress import note

EVENTS_A_SECOND = 1_000
_SENDS_A_SECOND = 10
_SAMPLE_EVERY_SECONDS = 5
_PARTS = 10


def measure(site: Site, seconds: int) -> Iterator[tuple[str, str]]:
    coming = occurrences(int(HASTE * SECOND * events_per_case() / EVENTS_A_SECOND), Random(0))
    memory: dict[str, list[float]] = {"Worker": [], "Redis": []}
    with site.deployment("live") as deployment:
        note(f"Sending {EVENTS_A_SECOND:,} events a second for {seconds} s")
        [worker], began = deployment.workers, time.monotonic()
        for turn in range(1, seconds * _SENDS_A_SECOND + 1):
            time.sleep(max(0, began + turn / _SENDS_A_SECOND - time.monotonic()))
            for event in islice(coming, EVENTS_A_SECOND // _SENDS_A_SECOND):
                deployment.send(event.case_id, event._replace(time=time.time_ns() // 1_000_000).value())
            deployment.producer.poll(0)
            if turn % (_SAMPLE_EVERY_SECONDS * _SENDS_A_SECOND) == 0:
                worker.get("/metrics")
                worker.get("/")
                memory["Worker"].append(worker.usage.resident_bytes / MEGABYTE)
                memory["Redis"].append(redis_bytes(deployment) / MEGABYTE)
        deployment.catch_up()
        metrics = worker.metrics()
    counts = (
        f"{metrics[f'casecast_{name}_total']:,.0f} {name}" for name in ("events", "predictions", "alerts")
    )
    yield "Soak", f"{seconds} s: {', '.join(counts)}"
    for name, megabytes in memory.items():
        yield f"{name}'s MB in each tenth of it", _course(megabytes)


def _course(megabytes: list[float]) -> str:
    part = len(megabytes) // _PARTS
    medians = " ".join(f"{median(megabytes[n * part : (n + 1) * part]):.1f}" for n in range(_PARTS))
    later = megabytes[len(megabytes) // 2 :]
    slope = linear_regression(range(len(later)), later).slope * 60 / _SAMPLE_EVERY_SECONDS
    return f"{medians}; {slope:+.2f} MB a minute in the second half"
