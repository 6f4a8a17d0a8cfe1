"""Replaying a log through the engine, without Kafka or Redis."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from stream_app.engine.engine import Engine
from stream_app.engine.messages import json_lines
from stream_app.engine.records import BadRecordError, Record, Tick
from stream_app.engine.step import Step
from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.logs.event_log import EventLog
from stream_app.progress import task
from stream_app.replay.stream import stretches
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner


@dataclass
class ReplayCounts:
    predictions: int = 0
    alerts: int = 0
    dead_letters: int = 0


def replay_steps(
    log: EventLog,
    model: Model,
    store: MemoryStore | None = None,
    on_dead_letter: Callable[[bytes, BadRecordError], None] = lambda value, error: None,
) -> Iterator[Step]:
    """Pass a `store` to look at the cases on the way or afterwards."""
    engine = Engine(model)
    runner = Runner(engine, store or MemoryStore(), cache_size=sys.maxsize)
    with task("Replaying", total=log.events.height) as advance:
        for stretch in stretches(log, model.process):
            records: list[Record] = []
            values = []
            for value in stretch.values:
                try:
                    records.append(engine.reader.read(value))
                    values.append(value)
                except BadRecordError as error:
                    on_dead_letter(value, error)
            for step in runner.run([*records, Tick(stretch.tick)]):
                for place, refusal in step.rejected:
                    on_dead_letter(values[place], refusal)
                yield step
            advance(len(stretch.values))


def replay_to_files(log: EventLog, model: Model, folder: Path) -> ReplayCounts:
    """The rows that reading the log rejected are dead letters too."""
    counts = ReplayCounts()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (
            (folder / "predictions.jsonl").open("wb") as predictions,
            (folder / "alerts.jsonl").open("wb") as alerts,
            (folder / "dead-letters.jsonl").open("wb") as dead_letters,
        ):

            def bury(**letter: object) -> None:
                counts.dead_letters += 1
                dead_letters.write(msgspec.json.encode(letter) + b"\n")

            def refuse(value: bytes, error: BadRecordError) -> None:
                bury(reason=error.reason, detail=str(error), value=value.decode())

            for row in log.rejected:
                bury(reason="rejected_row", detail=row.reason, source=log.source, line=row.line)
            for step in replay_steps(log, model, on_dead_letter=refuse):
                predictions.write(json_lines(step.predictions))
                alerts.write(json_lines(step.alerts))
                counts.predictions += len(step.predictions)
                counts.alerts += len(step.alerts)
    except OSError as error:
        raise InputError(f"{folder}: cannot write there: {error.strerror}") from None
    return counts
