"""The detailed tables of docs/performance.md."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from benchmarks.speed.contenders import CONTENDERS
from benchmarks.speed.workloads import SOURCES

Figures = dict[str, Any]
"""Each part's result, by its name."""

STREAMS = {name: source.title for name, source in SOURCES.items()} | {"crowd": "When the cache misses"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def figure(number: float) -> str:
    """To three significant digits: the rest is noise."""
    return f"{float(f'{number:.3g}'):,.0f}"


def _rate(microseconds: float) -> str:
    return figure(1e6 / microseconds)


def _race(part: str, figures: Figures) -> str:
    race = figures[part]
    runs = race["contenders"]
    counts = [
        f"{race[what]:,} {what}" for what in ("cases", "events", "predictions", "alerts") if what in race
    ]
    rows = [
        [
            CONTENDERS[name].title,
            *(_rate(run["cpu"]), f"{run['cpu'] / runs['casecast']['cpu']:.2f}", _rate(run["wall"])),
            figure(run["megabytes"]),
            *(f"{run[whose]:.1f}" for whose in ("cpu", "kafka", "redis")),
            f"{run['runs']}, within {run['spread']:.0%}" if run["runs"] > 1 else "1",
        ]
        for name, run in runs.items()
    ]
    rates = ["Per CPU-second", "Casecast over it", "Per second"]
    header = ["Contender", *rates, "Peak MB", "Own µs", "Kafka µs", "Redis µs", "Runs"]
    engine = (
        f"The engine alone, in memory and 2,000 events at a time, takes {race['engine']:.1f} µs a prediction."
    )
    return f"{', '.join(counts)}.\n{engine}\n\n{table(header, rows)}"


def _predictors(figures: Figures) -> str:
    runs = {name: race["contenders"]["casecast"] for name, race in figures["predictors"].items()}
    rows = [[f"`{name}`", _rate(run["cpu"]), figure(run["megabytes"])] for name, run in runs.items()]
    return table(["Predictor", "Per CPU-second", "Peak MB"], rows)


def _latency(figures: Figures) -> str:
    found = figures["latency"]
    row = [
        f"{found['events']:,}",
        f"{found['p50']:.1f} ms",
        f"{found['max']:.1f} ms",
        f"{found['cores']:.2f}",
    ]
    return table(["Events timed", "Median", "Slowest", "Cores that the worker used"], [row])


def _replays(figures: Figures) -> str:
    rows = [
        [f"{STREAMS[name]}, to {place}", f"{replay['events']:,}", *_cost(replay[place.lower()])]
        for name, replay in figures["replay"].items()
        for place in ("files", "Kafka")
    ]
    return table(["Replay", "Events", "Seconds", "CPU-seconds", "Peak MB"], rows)


def _cost(cost: dict[str, float]) -> list[str]:
    return [f"{cost['wall']:.1f}", f"{cost['cpu']:.1f}", figure(cost["megabytes"])]


def _growth(figures: Figures) -> str:
    logs = figures["growth"]
    *_, largest, tenfold = logs.values()
    rows = [
        [
            f"`{command}`",
            *(
                f"{log[command]['cpu']:.1f} s, {figure(log[command]['megabytes'])} MB"
                for log in logs.values()
            ),
            f"{tenfold[command]['cpu'] / largest[command]['cpu']:.1f}",
        ]
        for command in largest
    ]
    return table(["Command", *logs, "CPU, last over middle"], rows)


WRITERS = {
    **{part: partial(_race, part) for part in STREAMS},
    "predictors": _predictors,
    "latency": _latency,
    "replay": _replays,
    "growth": _growth,
}
