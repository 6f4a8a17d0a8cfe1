"""The engine with its cases in memory, fed by the caller."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from stream_app.engine.engine import Engine
from stream_app.engine.messages import Alert, Prediction
from stream_app.engine.records import BadRecordError, Forget, Record, Tick
from stream_app.engine.step import Step
from stream_app.engine.wire import accepted
from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner

EventFields = Mapping[str, Any] | bytes
"""An event as on the events topic: its JSON, or the same fields in a dict, where a time may be a datetime."""


class DeadLetter(NamedTuple):
    event: EventFields
    reason: str
    detail: str


class Outputs(NamedTuple):
    predictions: list[Prediction]
    alerts: list[Alert]
    dead_letters: list[DeadLetter]


class Monitor:
    """Its clock moves only when told to."""

    def __init__(self, model: Model) -> None:
        self.store = MemoryStore()
        engine = Engine(model)
        self._reader = engine.reader
        self._runner = Runner(engine, self.store)

    def feed(self, *events: EventFields) -> Outputs:
        """Apply events in order. A bad one becomes a dead letter, and the others are applied."""
        return self.advance(events)

    def tick(self, now: datetime | str | float) -> Outputs:
        """Let time pass: silent cases are re-scored, and deadlines are missed."""
        try:
            return self.advance(then=[Tick(self._reader.time(now))])
        except BadRecordError as error:
            raise InputError(str(error)) from None

    def forget(self, case_id: str) -> None:
        self.advance(then=[Forget(case_id)])

    def advance(self, events: Sequence[EventFields] = (), then: Sequence[Record] = ()) -> Outputs:
        """Events, then the engine's own records, as one batch."""
        outputs = Outputs([], [], [])
        for step in self.steps(events, then, outputs.dead_letters):
            outputs.predictions.extend(step.predictions)
            outputs.alerts.extend(step.alerts)
        return outputs

    def steps(
        self, events: Sequence[EventFields], then: Sequence[Record], dead_letters: list[DeadLetter]
    ) -> Iterator[Step]:
        """The same, as the engine gives it."""
        records, refused = self._reader.read_all(events)
        dead_letters += [
            DeadLetter(events[place], error.reason, str(error)) for place, error in refused.items()
        ]
        taken = accepted(events, refused)
        for step in self._runner.run([*records, *then]):
            dead_letters += [DeadLetter(taken[n], error.reason, str(error)) for n, error in step.rejected]
            yield step
