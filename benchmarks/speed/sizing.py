"""The tables of docs/sizing.md: measured costs for each event, and what follows from them."""

from math import ceil
from typing import NamedTuple

from benchmarks.speed.tables import STREAMS, Figures, figure, table
from benchmarks.speed.workloads import SOURCES

_RATES = (1_000, 10_000, 100_000, 1_000_000)
_LOAD = 0.5
_PARTITIONS_PER_WORKER, _FEWEST_PARTITIONS = 2, 6


class _Costs(NamedTuple):
    """For each event, with the timers that come of it: CPU in microseconds, and bytes."""

    worker: float
    kafka: float
    redis: float
    read: float
    written: float
    redis_traffic: float


def _costs(figures: Figures, stream: str) -> _Costs:
    race = figures[stream]
    run, predictions = race["contenders"]["casecast"], race["predictions"] / race["events"]
    cpu = [run[whose] * predictions for whose in ("cpu", "kafka", "redis")]
    written, traffic = race["prediction_bytes"] * predictions, run["redis_traffic"] * predictions
    return _Costs(*cpu, race["event_bytes"], written, traffic)


def _measured(figures: Figures) -> str:
    header = ["Worker µs", "Kafka µs", "Redis µs", "Event bytes", "Prediction bytes", "Redis traffic, bytes"]
    rows = []
    for stream, title in STREAMS.items():
        costs = _costs(figures, stream)
        rows.append([title, *(f"{cost:.1f}" for cost in costs[:3]), *map(figure, costs[3:])])
    return table(["For each event", *header], rows)


def _calculated(figures: Figures) -> str:
    dearest = _Costs(*map(max, zip(*(_costs(figures, stream) for stream in SOURCES), strict=True)))
    columns = [_needs(dearest, rate) for rate in _RATES]
    rows = [[need, *(column[need] for column in columns)] for need in columns[0]]
    return table(["Events a second", *(f"{rate:,}" for rate in _RATES)], rows)


def _needs(costs: _Costs, rate: int) -> dict[str, str]:
    millions = rate / 1e6
    workers = ceil(millions * (costs.worker + costs.kafka + costs.redis) / _LOAD)
    return {
        "Workers, a core each": f"{workers}",
        "Partitions": f"{max(_FEWEST_PARTITIONS, _PARTITIONS_PER_WORKER * workers)}",
        "Redis servers": f"{ceil(millions * costs.redis / _LOAD)}",
        "Redis traffic, MB a second": f"{millions * costs.redis_traffic:,.1f}",
        "Broker cores for the workers' requests": f"{ceil(millions * costs.kafka / _LOAD)}",
        "Written to Kafka, MB a second": f"{millions * (costs.read + costs.written):,.1f}",
        "Growth of the events topic, GB a day": figure(rate * costs.read * 86_400 / 1e9),
    }


WRITERS = {"costs": _measured, "needs": _calculated}
