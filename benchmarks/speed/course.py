"""What the contenders are given, and what they must publish."""

import time
import uuid
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from benchmarks.speed.fingerprints import Fingerprints
from stream_app.engine.messages import keys_and_values
from stream_app.engine.records import Tick
from stream_app.forecast.bundle import load_bundle
from stream_app.logs.event_log import EventLog
from stream_app.replay.monitor import Monitor
from stream_app.replay.stream import Stretch, stretches
from stream_app.streaming.cluster import Topic
from stream_app.streaming.outbox import Outbox

_PARTITIONS = 6
_OPENING_STRETCHES = 2  # the first is a tick alone


@dataclass
class Expected:
    predictions: Fingerprints = field(default_factory=Fingerprints)
    alerts: Fingerprints = field(default_factory=Fingerprints)
    of_opening: int = 0
    """How many of the predictions."""


class Course:
    """A log as a replay would send it: an `opening` to warm a contender up, and the `rest` to time it.

    `forecasts` come from the engine alone, with its cases in memory. `copies` are the events themselves.
    """

    def __init__(self, bundle: Path, log: EventLog, *, ticks: bool) -> None:
        self.bundle, self.name = bundle, f"race-{uuid.uuid4().hex[:8]}"
        self.forecasts, self.copies = Expected(), Expected()
        self.engine_seconds, self.event_bytes, self.prediction_bytes = 0.0, 0, 0
        model = load_bundle(bundle).renamed(self.name)
        self._ticks, self._monitor = ticks, Monitor(model)
        self._outbox = Outbox(Topic(model.process.topic("events"), "", _PARTITIONS))
        coming = stretches(log, model.process)
        for stretch in islice(coming, _OPENING_STRETCHES):
            self._add(stretch)
        self.opening = self._outbox.parcels()
        for expected in (self.forecasts, self.copies):
            expected.of_opening = len(expected.predictions)
        for stretch in coming:
            self._add(stretch)
        self.rest = self._outbox.parcels()

    def _add(self, stretch: Stretch) -> None:
        case_ids, ticks = stretch.events["case_id"].to_list(), [Tick(stretch.tick)] if self._ticks else []
        self._outbox.add(case_ids, stretch.values)
        for tick in ticks:
            self._outbox.tick(tick)
        self.copies.predictions.add(zip(map(str.encode, case_ids), stretch.values, strict=True))
        self.event_bytes += sum(map(len, stretch.values))
        started = time.thread_time()
        steps = list(self._monitor.steps(stretch.values, ticks, []))
        self.engine_seconds += time.thread_time() - started
        for step in steps:
            self.forecasts.predictions.add(zip(step.predictions.keys, step.predictions.values, strict=True))
            self.forecasts.alerts.add(zip(*keys_and_values(step.alerts), strict=True))
            self.prediction_bytes += len(step.predictions.lines)
