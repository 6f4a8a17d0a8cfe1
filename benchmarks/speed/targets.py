"""Each target beside what was measured."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchmarks.speed.contenders import of_form
from benchmarks.speed.tables import Figures, figure, table
from benchmarks.speed.workloads import SOURCES


class Row(NamedTuple):
    measure: str
    target: str
    measured: str
    met: bool


def targets(figures: Figures) -> str:
    rows = [*_leads(figures), *_worker(figures), *_interfaces(figures)]
    cells = [[*texts, "yes" if met else "**no**"] for *texts, met in rows]
    return table(["Measure", "Target", "Measured", "Met"], cells)


def _leads(figures: Figures) -> Iterator[Row]:
    def over(form: str, streams: Iterable[str] = SOURCES) -> list[float]:
        races = [figures[stream]["contenders"] for stream in streams]
        return [
            min(runs[peer]["cpu"] for peer in of_form(form) if peer in runs) / runs["casecast"]["cpu"]
            for runs in races
        ]

    yield _ratios("The worker over the fastest peer, batched around Casecast's engine", over("batched"), 2)
    yield _ratios(f"The same, with {figures['crowd']['cases']:,} cases open", over("batched", ["crowd"]), 2)
    yield _ratios("The worker over the fastest peer with state per case", over("per case"), 2)
    yield _ratios("The worker over the pass-through", over("copy"), 0.33)


def _worker(figures: Figures) -> Iterator[Row]:
    peaks = [_ours(figures[name])["megabytes"] for name in SOURCES]
    yield Row("The worker's peak memory, MB", "under 400", _each(peaks), max(peaks) < 400)
    p99 = figures["latency"]["p99"]
    yield Row("Event in to prediction out at 1,000 a second, p99", "under 20 ms", f"{p99:.1f} ms", p99 < 20)
    event, timer = figures["silence"]["event"], figures["silence"]["timer"]
    yield Row("Re-scoring a silent case", f"as an event: {event:.1f} µs", f"{timer:.1f} µs", timer <= event)
    boosted, aets = (_ours(figures["predictors"][name])["cpu"] for name in ("boosted", "aets"))
    yield _ratios("Serving `aets` over serving `boosted`", [boosted / aets], 1)


def _interfaces(figures: Figures) -> Iterator[Row]:
    replays = figures["replay"]
    rates = [replay["predictions"] / replay["files"]["wall"] for replay in replays.values()]
    yield Row(
        "Replay, file to files, predictions a second", "100,000 or more", _each(rates), min(rates) >= 1e5
    )
    consuming = {name: _ours(figures[name])["wall"] * replays[name]["predictions"] / 1e6 for name in replays}
    leads = [seconds / replays[name]["kafka"]["wall"] for name, seconds in consuming.items()]
    yield _ratios("Replay to Kafka over one worker, in events a second", leads, 1)
    calls = list(figures["python"].values())
    yield Row("One event through `Monitor.feed`, median µs", "under 300", _each(calls), max(calls) < 300)
    seconds = figures["demo"]["wall"]
    yield Row("`casecast demo`, once installed", "under 20 s", f"{seconds:.1f} s", seconds < 20)


def _ours(race: Figures) -> dict[str, float]:
    return race["contenders"]["casecast"]


def _ratios(measure: str, ratios: list[float], at_least: float) -> Row:
    shown = " / ".join(f"{ratio:.2f}" for ratio in ratios)
    return Row(measure, f"{at_least:.2f} or more", shown, min(ratios) >= at_least)


def _each(numbers: list[float]) -> str:
    return " / ".join(map(figure, numbers))
