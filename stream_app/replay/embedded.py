"""Replaying a log through the engine, without Kafka or Redis."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from stream_app.engine.messages import json_lines
from stream_app.engine.records import Tick
from stream_app.engine.step import Step
from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.logs.event_log import EventLog
from stream_app.progress import task
from stream_app.replay.monitor import DeadLetter, Monitor, Outputs
from stream_app.replay.stream import stretches

_EVENTS_PER_STEP = 10_000  # each step stores every case that it changed


@dataclass
class ReplayCounts:
    predictions: int = 0
    alerts: int = 0
    dead_letters: int = 0


def replay_steps(
    log: EventLog, model: Model, monitor: Monitor | None = None, dead_letters: list[DeadLetter] | None = None
) -> Iterator[Step]:
    """Pass a `monitor` of the model to look at its cases, and a list to collect the dead letters."""
    monitor = monitor or Monitor(model)
    dead_letters = [] if dead_letters is None else dead_letters
    with task("Replaying", total=log.events.height) as advance:
        for stretch in stretches(log, model.process, _EVENTS_PER_STEP):
            yield from monitor.steps(stretch.values, [Tick(stretch.tick)], dead_letters)
            advance(len(stretch.values))


def replay_outputs(log: EventLog, model: Model) -> Iterator[Outputs]:
    refused: list[DeadLetter] = []
    for step in replay_steps(log, model, dead_letters=refused):
        yield Outputs(list(step.predictions), step.alerts, refused.copy())
        refused.clear()


def replay_to_files(log: EventLog, model: Model, folder: Path) -> ReplayCounts:
    """The rows that reading the log rejected are dead letters too."""
    counts, refused = ReplayCounts(), list[DeadLetter]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            (folder / "predictions.jsonl").open("wb") as predictions,
            (folder / "alerts.jsonl").open("wb") as alerts,
        ):
            for step in replay_steps(log, model, dead_letters=refused):
                predictions.write(step.predictions.lines)
                alerts.write(json_lines(step.alerts))
                counts.predictions += len(step.predictions)
                counts.alerts += len(step.alerts)
        (folder / "dead-letters.jsonl").write_bytes(json_lines(list(_dead_letters(log, refused))))
    except OSError as error:
        raise InputError(f"{folder}: cannot write there: {error.strerror}") from None
    counts.dead_letters = len(log.rejected) + len(refused)
    return counts


def _dead_letters(log: EventLog, refused: list[DeadLetter]) -> Iterator[dict[str, object]]:
    for row in log.rejected:
        yield {"reason": "rejected_row", "detail": row.reason, "source": log.source, "line": row.line}
    for event, reason, detail in refused:
        yield {
            "reason": reason,
            "detail": detail,
            "event": msgspec.Raw(event) if isinstance(event, bytes) else event,
        }
