"""One case of very many events, beside cases of ten."""

from collections.abc import Iterable, Iterator
from statistics import median

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.traffic import START, Occurrence, stories
from benchmarks.scale.site import Site, median_batch_seconds
from stream_app.store.redis_layout import partition_key

_SHORT = 10
_REPEATS = 3


def measure(site: Site, events: int) -> Iterator[tuple[str, str]]:
    # The long cases come first, then the short ones. A case's number is its id.
    short_cases = events // _SHORT
    with site.deployment() as deployment:
        costs = []
        for repeat in range(_REPEATS):
            first = _REPEATS + repeat * short_cases
            short = (_event(first + step // _SHORT, step % _SHORT) for step in range(events))
            long = (_event(repeat, step) for step in range(events))
            costs.append([_cpu_seconds(deployment, stream) / events for stream in (long, short)])
        yield (
            "Worker's CPU for an event, flat out",
            _compared(*map(median, zip(*costs, strict=True)), 1e6, "µs"),
        )
        sizes = (_stored_bytes(deployment, case) for case in (0, _REPEATS))
        yield "The stored case", _compared(*sizes, 1, "bytes")

        alone = median_batch_seconds(
            {
                "long": (deployment, lambda n: _send(deployment, _event(0, events + n))),
                "short": (deployment, lambda n: _send(deployment, _event(first + n, _SHORT))),
            }
        )
        yield "One more event, in a batch of its own", _compared(alone["long"], alone["short"], 1000, "ms")


def _event(case: int, step: int) -> Occurrence:
    """A millisecond apart, so that no timer fires, and going round a story that never reaches its end."""
    return Occurrence(START + step, case, step, stories()[0][step % _SHORT].fields)


def _send(deployment: Deployment, event: Occurrence) -> None:
    deployment.send(event.case_id, event.value(event_id=event.step + 1))


def _cpu_seconds(deployment: Deployment, events: Iterable[Occurrence]) -> float:
    [worker] = deployment.workers
    before = worker.usage.cpu_seconds
    for event in events:
        _send(deployment, event)
    deployment.catch_up()
    return worker.usage.cpu_seconds - before


def _stored_bytes(deployment: Deployment, case: int) -> int:
    keys = (partition_key(deployment.name, partition, "cases") for partition in deployment.partitions)
    return sum(deployment.redis.hstrlen(key, _event(case, 0).case_id) for key in keys)


def _compared(long: float, short: float, scale: float, unit: str) -> str:
    return f"{long * scale:.3g} {unit} against {short * scale:.3g} {unit}: a ratio of {long / short:.2f}"
