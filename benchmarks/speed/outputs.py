"""What a contender must publish, and checking that it did, in whatever order."""

import time
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from xxhash import xxh3_64_intdigest

from stream_app.engine.messages import keys_and_values
from stream_app.engine.records import Tick
from stream_app.forecast.model import Model
from stream_app.logs.event_log import EventLog
from stream_app.replay.monitor import Monitor
from stream_app.replay.stream import stretches


class WrongOutputError(Exception):
    pass


class Fingerprints:
    """A 64-bit hash of each record's key and value."""

    def __init__(self) -> None:
        self._hashes = array("Q")
        self.value_bytes = 0

    def __len__(self) -> int:
        return len(self._hashes)

    def add(self, keys: Iterable[bytes], values: list[bytes]) -> None:
        self._hashes.extend(map(xxh3_64_intdigest, map(b"\n".join, zip(keys, values, strict=True))))
        self.value_bytes += sum(map(len, values))

    def check(self, found: "Fingerprints", what: str) -> None:
        ours, theirs = np.sort(self._hashes), np.sort(found._hashes)
        if not np.array_equal(ours, theirs):
            missing, strange = np.setdiff1d(ours, theirs).size, np.setdiff1d(theirs, ours).size
            counts = f"expected {ours.size:,} records, found {theirs.size:,}"
            raise WrongOutputError(f"{what}: {counts}; {missing:,} missing, {strange:,} unexpected")


@dataclass
class Expected:
    predictions: Fingerprints = field(default_factory=Fingerprints)
    alerts: Fingerprints = field(default_factory=Fingerprints)
    engine_seconds: float = 0.0
    engine_predictions: int = 0
    """How many were made in those CPU-seconds."""


def forecasts(log: EventLog, model: Model, warm_up: int, *, ticks: bool) -> Expected:
    """From the engine alone, with its cases in memory. The first `warm_up` predictions are not timed."""
    monitor, expected = Monitor(model), Expected()
    for stretch in stretches(log, model.process):
        started = time.process_time()
        steps = list(monitor.steps(stretch.values, [Tick(stretch.tick)] if ticks else [], []))
        if len(expected.predictions) >= warm_up:
            expected.engine_seconds += time.process_time() - started
            expected.engine_predictions += sum(len(step.predictions) for step in steps)
        for step in steps:
            expected.predictions.add(step.predictions.keys, step.predictions.values)
            expected.alerts.add(*keys_and_values(step.alerts))
    return expected


def copies(log: EventLog, model: Model) -> Expected:
    expected = Expected()
    for stretch in stretches(log, model.process):
        expected.predictions.add(map(str.encode, stretch.events["case_id"].to_list()), stretch.values)
    return expected
