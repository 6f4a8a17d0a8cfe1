"""Predictions per CPU-second: the worker beside the other contenders, on the same stream."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.speed.contenders import CONTENDERS
from benchmarks.speed.race import Race, Run
from benchmarks.speed.servers import Servers
from stream_app.logs.event_log import EventLog


def compare(
    servers: Servers,
    bundle: Path,
    log: EventLog,
    names: Sequence[str],
    rounds: int,
    warm_up: int = 1,
    profile: Path | None = None,
) -> dict[str, Any]:
    """In each round every contender runs once. The result has the median of each measure."""
    runs: dict[str, list[Run]] = {name: [] for name in names}
    with servers.deployment(bundle) as deployment:
        race = Race(servers, deployment, log, warm_up)
        for _ in range(rounds):
            for name in names:
                runs[name].append(run := race.run(CONTENDERS[name], profile))
                costs = (
                    f"{run.cpu:.1f} µs of CPU a prediction, {run.redis:.1f} in Redis, {run.megabytes:.0f} MB"
                )
                print(f"  {CONTENDERS[name].title}: {costs}", file=sys.stderr)
        expected, events = race.expected("forecast"), race.expected("copy").predictions
    return {
        "events": len(events),
        "event_bytes": events.value_bytes / len(events),
        "predictions": len(expected.predictions),
        "prediction_bytes": expected.predictions.value_bytes / len(expected.predictions),
        "alerts": len(expected.alerts),
        "engine": expected.engine_seconds * 1e6 / expected.engine_predictions,
        "rounds": rounds,
        "contenders": {name: _medians(each) for name, each in runs.items()},
    }


def _medians(runs: list[Run]) -> dict[str, float]:
    medians = dict(zip(Run._fields, map(median, zip(*runs, strict=True)), strict=True))
    costs = [run.cpu for run in runs]
    return medians | {"spread": (max(costs) - min(costs)) / medians["cpu"]}
