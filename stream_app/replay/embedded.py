"""Replaying a log through the engine, without Kafka or Redis."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from stream_app.engine.messages import json_lines
from stream_app.engine.records import Tick
from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.logs.event_log import EventLog
from stream_app.progress import task
from stream_app.replay.monitor import Monitor, Outputs
from stream_app.replay.stream import stretches


@dataclass
class ReplayCounts:
    predictions: int = 0
    alerts: int = 0
    dead_letters: int = 0


def replay_steps(log: EventLog, model: Model, monitor: Monitor | None = None) -> Iterator[Outputs]:
    """Pass a `monitor` of the model to look at its cases on the way or afterwards."""
    monitor = monitor or Monitor(model)
    with task("Replaying", total=log.events.height) as advance:
        for stretch in stretches(log, model.process):
            yield monitor.advance(stretch.values, then=[Tick(stretch.tick)])
            advance(len(stretch.values))


def replay_to_files(log: EventLog, model: Model, folder: Path) -> ReplayCounts:
    """The rows that reading the log rejected are dead letters too."""
    counts = ReplayCounts()
    letters: list[dict[str, object]] = [
        {"reason": "rejected_row", "detail": row.reason, "source": log.source, "line": row.line}
        for row in log.rejected
    ]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            (folder / "predictions.jsonl").open("wb") as predictions,
            (folder / "alerts.jsonl").open("wb") as alerts,
        ):
            for outputs in replay_steps(log, model):
                predictions.write(json_lines(outputs.predictions))
                alerts.write(json_lines(outputs.alerts))
                counts.predictions += len(outputs.predictions)
                counts.alerts += len(outputs.alerts)
                letters += [
                    {"reason": reason, "detail": detail, "event": msgspec.Raw(event)}
                    for event, reason, detail in outputs.dead_letters
                    if isinstance(event, bytes)
                ]
        (folder / "dead-letters.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(letters))
    except OSError as error:
        raise InputError(f"{folder}: cannot write there: {error.strerror}") from None
    counts.dead_letters = len(letters)
    return counts
