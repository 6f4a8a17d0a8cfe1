"""Predictions per CPU-second: the worker beside the other contenders, on the same stream."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed.contenders import CONTENDERS, of_form
from benchmarks.speed.course import Course
from benchmarks.speed.race import Run, race
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import beginning
from stream_app.logs.event_log import EventLog

_PER_CASE_EVENTS = 6_000
"""A whole stream would take those contenders minutes."""
_LONG_STREAM = 2_000_000
"""Predictions. One run over so many takes as long as three over a usual stream."""


def compare(
    servers: Servers,
    bundle: Path,
    log: EventLog,
    names: Sequence[str],
    rounds: int,
    profile: Path | None = None,
) -> dict[str, Any]:
    """All run in the first round; in later ones, only the fastest of the peers. The result has medians."""
    runs: dict[str, list[Run]] = {name: [] for name in names}
    whole = Course(bundle, log, ticks=True)
    short = Course(bundle, beginning(log, _PER_CASE_EVENTS), ticks=False)
    for number in range(rounds if len(whole.forecasts.predictions) < _LONG_STREAM else 1):
        for name in names:
            contender = CONTENDERS[name]
            course = short if contender.form == "per case" else whole
            runs[name].append(run := race(servers, course, contender, number == 0, profile))
            costs = f"{run.cpu:.1f} µs a prediction, {run.redis:.1f} in Redis, {run.megabytes:.0f} MB"
            print(f"  {contender.title}: {costs}", file=sys.stderr)
        peers = sorted(set(names) & set(of_form("batched", "per case")), key=lambda peer: runs[peer][0].cpu)
        names = [name for name in names if name not in peers[1:]]
    events, predictions = len(whole.copies.predictions), len(whole.forecasts.predictions)
    return {
        "events": events,
        "event_bytes": whole.event_bytes / events,
        "predictions": predictions,
        "prediction_bytes": whole.prediction_bytes / predictions,
        "alerts": len(whole.forecasts.alerts),
        "engine": whole.engine_seconds * 1e6 / predictions,
        "contenders": {name: _medians(each) for name, each in runs.items()},
    }


def _medians(runs: list[Run]) -> dict[str, float]:
    medians = dict(zip(Run._fields, map(median, zip(*runs, strict=True)), strict=True))
    costs = [run.cpu for run in runs]
    return medians | {"runs": len(runs), "spread": (max(costs) - min(costs)) / medians["cpu"]}
