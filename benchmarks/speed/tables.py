"""The detailed tables of docs/performance.md."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from benchmarks.speed.contenders import CONTENDERS
from benchmarks.speed.workloads import SOURCES

Figures = dict[str, Any]
"""Each part's result, by its name."""

STREAMS = {name: source.title for name, source in SOURCES.items()} | {"million-open": "A million open cases"}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def figure(number: float) -> str:
    """To three significant digits: the rest is noise."""
    return f"{float(f'{number:.3g}'):,.0f}"


def rate(microseconds: float) -> str:
    return figure(1e6 / microseconds)


def _race(part: str, figures: Figures) -> str:
    race = figures[part]
    runs = race["contenders"]
    method = "One run each."
    if race["rounds"] > 1:
        spread = max(run["spread"] for run in runs.values())
        method = (
            f"Medians of {race['rounds']} runs; a contender's runs differed by at most {spread:.0%} in CPU."
        )
    counts = f"{race['events']:,} events, {race['predictions']:,} predictions, {race['alerts']:,} alerts."
    rows = [
        [
            CONTENDERS[name].title,
            *(rate(run["cpu"]), rate(run["wall"]), figure(run["megabytes"])),
            *(f"{run[whose]:.1f}" for whose in ("cpu", "kafka", "redis")),
        ]
        for name, run in runs.items()
    ]
    rows.append(
        ["The engine alone, in memory", rate(race["engine"]), "", "", f"{race['engine']:.1f}", "", ""]
    )
    header = ["", "Per CPU-second", "Per second", "Peak MB", "Own µs", "Kafka µs", "Redis µs"]
    return f"{counts} {method}\n\n{table(header, rows)}"


def _predictors(figures: Figures) -> str:
    runs = {name: race["contenders"]["casecast"] for name, race in figures["predictors"].items()}
    rows = [[f"`{name}`", rate(run["cpu"]), figure(run["megabytes"])] for name, run in runs.items()]
    return table(["Predictor", "Per CPU-second", "Peak MB"], rows)


def _latency(figures: Figures) -> str:
    found = figures["latency"]
    row = [
        f"{found['events']:,}",
        *(f"{found[name]:.1f} ms" for name in ("p50", "max")),
        f"{found['cores']:.2f}",
    ]
    return table(["Events timed", "Median", "Slowest", "Cores that the worker used"], [row])


def _replays(figures: Figures) -> str:
    def rows() -> Iterator[list[str]]:
        for name, replay in figures["replay"].items():
            for way in ("files", "kafka"):
                yield [f"{STREAMS[name]}, to {way.replace('kafka', 'Kafka')}", *_cost(replay[way])]

    return table(["Replay", "Seconds", "CPU-seconds", "Peak MB"], rows())


def _cost(cost: dict[str, float]) -> list[str]:
    return [f"{cost['wall']:.1f}", f"{cost['cpu']:.1f}", figure(cost["megabytes"])]


def _growth(figures: Figures) -> str:
    logs = figures["growth"]
    *_, largest, tenfold = logs.values()
    rows = [
        [
            f"`{command}`",
            *(
                f"{costs[command]['cpu']:.1f} s, {figure(costs[command]['megabytes'])} MB"
                for costs in logs.values()
            ),
            f"{tenfold[command]['cpu'] / largest[command]['cpu']:.1f}",
        ]
        for command in largest
    ]
    return table(["", *logs, "CPU, last over middle"], rows)


WRITERS = {
    **{part: partial(_race, part) for part in (*STREAMS, "per-event")},
    "predictors": _predictors,
    "latency": _latency,
    "replay": _replays,
    "growth": _growth,
}
