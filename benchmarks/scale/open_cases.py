"""Many open cases: memory, a tick with nothing due, and a takeover."""

import time
from collections.abc import Iterator
from itertools import cycle
from random import Random

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.traffic import START, Occurrence, case_id, stories
from benchmarks.rig.waiting import until
from benchmarks.scale.site import MEGABYTE, Probe, Site, median_batch_seconds, redis_bytes
from stream_app.engine.control import BACKFILL, TICK, backfill_value, tick_value
from stream_app.engine.records import Tick
from stream_app.process.times import HOUR, SECOND
from stream_app.progress import note
from stream_app.store.redis_layout import partition_key

_FEW_CASES = 1_000
_HISTORIES = 10_000
_NOW = START + 9 * HOUR  # just over a twentieth of the SLA
_TAKEOVERS = 3
_PAGES = ("/", "/api/cases", "/metrics")


def measure(site: Site, cases: int) -> Iterator[tuple[str, str]]:
    with site.deployment() as many, site.deployment() as few:
        [worker], empty = many.workers, redis_bytes(many)
        _open(few, _FEW_CASES)
        _open(many, cases)
        for page in _PAGES:
            until(lambda page=page: worker.get(page), page)
        predictions = worker.metrics()["casecast_predictions_total"]
        yield "Open cases", f"{cases:,}, with {predictions:,.0f} predictions"
        yield "Worker's peak memory", f"{worker.usage.peak_bytes / MEGABYTE:,.0f} MB"
        yield "Redis, for each case", f"{(redis_bytes(many) - empty) / cases:,.0f} bytes"
        resident = many.redis.info("memory")["used_memory_rss"]
        yield "Redis's whole process, for each case", f"{resident / cases:,.0f} bytes"

        ticks = median_batch_seconds({"many": _ticking(many), "few": _ticking(few)})
        if worker.metrics()["casecast_predictions_total"] != predictions:
            raise RuntimeError("a timer fired while the idle ticks were timed")
        among_few = f"{1000 * ticks['few']:.2f} ms with {_FEW_CASES:,} cases"
        ratio = ticks["many"] / ticks["few"]
        yield "A tick with nothing due", f"{1000 * ticks['many']:.2f} ms; {among_few}; ratio {ratio:.2f}"
        yield "Takeover after kill -9", ", ".join(f"{_takeover(many):.1f} s" for _ in range(_TAKEOVERS))


def _histories() -> list[bytes]:
    """Backfills of cases as one would find them at any one moment: slow ones are the likelier to be open."""
    random, histories = Random(0), []
    for story in random.choices(stories(), [each[-1].time for each in stories()], k=_HISTORIES):
        age = random.randrange(0, story[-1].time, SECOND)
        past = [each._replace(time=START - age + each.time) for each in story if each.time <= age]
        histories.append(backfill_value([each.value(event_id=each.step + 1) for each in past], START))
    return histories


def _open(deployment: Deployment, cases: int) -> None:
    """Then one tick finds most of them due at once."""
    note(f"Opening {cases:,} cases")
    for case, history in zip(range(cases), cycle(_histories())):
        name = case_id(case)
        deployment.send(name, history.replace(case_id(0).encode(), name.encode()), kind=BACKFILL)
    deployment.tick(_NOW + 1)
    deployment.catch_up()
    note("Waiting for their timers")
    timers = [partition_key(deployment.name, partition, "due") for partition in deployment.partitions]
    until(lambda: not any(deployment.redis.zcount(key, "-inf", _NOW) for key in timers), "the timers", 1800)
    if (found := until(deployment.workers[0].metrics, "the metrics")["casecast_open_cases"]) != cases:
        raise RuntimeError(f"expected {cases:,} open cases, found {found:,.0f}")


def _ticking(deployment: Deployment) -> Probe:
    """Timers fall on whole seconds, and these ticks lie between two."""
    return deployment, lambda n: deployment.send(None, tick_value(Tick(_NOW + 2 + n)), 0, TICK)


def _takeover(deployment: Deployment) -> float:
    """From the kill of one worker in two until events of stored cases are committed on every partition."""
    deployment.start_worker("--clock", "replay")
    until(deployment.is_ready, "a second worker to get its share")
    started = time.monotonic()
    deployment.workers.pop(0).kill()
    for case in range(_FEW_CASES):
        occurrence = Occurrence(_NOW, case, 0, {"activity": "Escalate"})
        deployment.send(occurrence.case_id, occurrence.value())
    deployment.catch_up()
    return time.monotonic() - started
