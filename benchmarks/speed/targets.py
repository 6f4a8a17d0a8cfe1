"""Each target beside what was measured."""

from collections.abc import Iterator

from benchmarks.speed.tables import STREAMS, Figures, figure, table
from benchmarks.speed.workloads import SOURCES

Row = tuple[str, str, str, bool]


def targets(figures: Figures) -> str:
    rows = [*_worker(figures), *_interfaces(figures)]
    return table(
        ["Measure", "Target", "Measured", "Met"], [[*row, "yes" if met else "**no**"] for *row, met in rows]
    )


def _worker(figures: Figures) -> Iterator[Row]:
    runs = {name: figures[name]["contenders"] for name in STREAMS}

    def lead(over: list[str], streams: list[str], at_least: float) -> tuple[str, str, bool]:
        ratios = [min(runs[n][peer]["cpu"] for peer in over) / runs[n]["casecast"]["cpu"] for n in streams]
        return f"{at_least} or more", " / ".join(f"{ratio:.2f}" for ratio in ratios), min(ratios) >= at_least

    peers, logs = ["bytewax", "quix"], list(SOURCES)
    yield "The worker over the faster of Quix Streams and Bytewax", *lead(peers, logs, 2.0)
    yield "The same, with a million cases open", *lead(peers, ["million-open"], 2.0)
    yield "The worker over the pass-through", *lead(["pass-through"], logs, 0.33)
    peaks = [runs[name]["casecast"]["megabytes"] for name in logs]
    yield "The worker's peak memory, MB", "under 400", _each(peaks), max(peaks) < 400
    p99 = figures["latency"]["p99"]
    yield "Event in to prediction out at 1,000 a second, p99", "under 20 ms", f"{p99:.1f} ms", p99 < 20
    event, timer = figures["silence"]["event"], figures["silence"]["timer"]
    yield "Re-scoring a silent case", f"as an event: {event:.1f} µs", f"{timer:.1f} µs", timer <= event
    boosted, aets = (
        figures["predictors"][name]["contenders"]["casecast"]["cpu"] for name in ("boosted", "aets")
    )
    yield "Serving `aets` over serving `boosted`", "1.0 or more", f"{boosted / aets:.2f}", aets <= boosted


def _interfaces(figures: Figures) -> Iterator[Row]:
    replays = figures["replay"]
    rates = [replay["predictions"] / replay["files"]["wall"] for replay in replays.values()]
    yield (
        "Replay, file to files, predictions a second",
        "100,000 or more",
        _each(rates),
        min(rates) >= 100_000,
    )
    leads = [
        figures[name]["contenders"]["casecast"]["wall"]
        * replay["predictions"]
        / 1e6
        / replay["kafka"]["wall"]
        for name, replay in replays.items()
    ]
    shown = " / ".join(f"{lead:.2f}" for lead in leads)
    yield "Replay to Kafka over one worker, in events a second", "over 1.0", shown, min(leads) > 1
    calls = list(figures["python"].values())
    yield "One event through `Monitor.feed`, median µs", "under 300", _each(calls), max(calls) < 300
    first, later = (figures["demo"][run]["wall"] for run in ("first", "later"))
    yield (
        "`casecast demo`: the first run, and later ones",
        "under 20 s",
        f"{first:.1f} s, {later:.1f} s",
        first < 20,
    )


def _each(numbers: list[float]) -> str:
    return " / ".join(map(figure, numbers))
