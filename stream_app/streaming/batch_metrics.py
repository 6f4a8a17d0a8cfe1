"""What the committed batches add up to. The work is per batch, alert or closed case, hardly any per event."""

import time
from collections import Counter, defaultdict
from itertools import product
from typing import get_args

import numpy as np

from stream_app.engine.records import Reason
from stream_app.engine.scores import Score
from stream_app.engine.step import Step
from stream_app.forecast.model import AlertType, Model
from stream_app.forecast.moments import EVENT
from stream_app.forecast.vocabulary import UNSEEN
from stream_app.process.case import BASES, Status
from stream_app.process.event import Event
from stream_app.process.times import NO_TIME
from stream_app.streaming import metric_names as names
from stream_app.streaming.intake import Intake
from stream_app.streaming.partition import Batch
from stream_app.streaming.tally import Distribution, Labels, no_values

# A closed case needs no parameters, and must not pass for a fallback.
_BASES = (*BASES, "closed")
_PREDICTIONS = list(product(("event", "timer"), _BASES))
_CLOSINGS = [("none", "false"), *product(("met", "missed"), ("true", "false"))]
_LATENCY_SAMPLES = 50


class BatchMetrics:
    def __init__(self, model: Model) -> None:
        self.counters = no_values()
        self.distributions: dict[names.Metric, Distribution] = defaultdict(Distribution)
        self._vocabulary = model.vocabulary
        self._basis_of_head = np.array([2, *(min(level, 1) for level, _ in model.states.heads)])
        # Prometheus misses the first increase of a series that does not begin at zero.
        series: dict[names.Metric, list[Labels]] = {
            names.DEAD_LETTERS: list(product(get_args(Reason))),
            names.ALERTS: list(product(get_args(AlertType), get_args(Status))),
            names.PREDICTIONS: list(_PREDICTIONS),
            names.CLOSED_CASES: list(_CLOSINGS),
        }
        for metric in names.METRICS:
            if metric.kind == "counter":
                self.counters[metric].update(dict.fromkeys(series.get(metric, [()]), 0))

    def add(self, batch: Batch, redis_seconds: float) -> None:
        self.distributions[names.BATCH_TIME].observe(time.perf_counter() - batch.started)
        self.distributions[names.REDIS_TIME].observe(redis_seconds)
        self._add_input(batch.intake, batch.step)
        if batch.step.predictions:
            self._add_predictions(batch.step)
        for labels, count in Counter([(alert.type, alert.status) for alert in batch.step.alerts]).items():
            self.counters[names.ALERTS][labels] += count
        if batch.step.scores:
            self._add_scores(batch.step.scores)

    def _add_input(self, intake: Intake, step: Step) -> None:
        events = list(map(type, intake.records)).count(Event)
        self.counters[names.EVENTS][()] += events - len(step.rejected)
        self.counters[names.FORWARDED][()] += len(intake.strays)
        for _, error in intake.refused:
            self.counters[names.DEAD_LETTERS][error.reason,] += 1
        self._add_latencies(intake, events)

    def _add_latencies(self, intake: Intake, events: int) -> None:
        """In a large batch, an event stands for its neighbours, which arrived at much the same time."""
        now, stride = time.time(), 1 + events // _LATENCY_SAMPLES
        sample = zip(intake.records[::stride], intake.origins[::stride], strict=True)
        arrivals = [origin.timestamp / 1000 for record, origin in sample if type(record) is Event]
        for place, arrival in enumerate(arrivals):
            share = len(range(place, events, len(arrivals)))
            self.distributions[names.LATENCY].observe(max(0, now - arrival), share)

    def _add_predictions(self, step: Step) -> None:
        on_event = step.moments["trigger"] == EVENT
        is_open = step.moments["closed_at"] == NO_TIME
        bases = np.where(is_open, self._basis_of_head[step.moments["head"]], _BASES.index("closed"))
        kinds = bases + len(_BASES) * ~on_event
        for labels, count in zip(_PREDICTIONS, np.bincount(kinds).tolist(), strict=False):
            self.counters[names.PREDICTIONS][labels] += count
        activities = self._vocabulary.codes_of_keys(step.moments["trail"]["key"][:, 0][on_event])
        self.counters[names.UNSEEN][()] += int(np.count_nonzero(activities == UNSEEN))

    def _add_scores(self, scores: list[Score]) -> None:
        errors = [score.error_seconds for score in scores if score.error_seconds is not None]
        warnings = [score.warning for score in scores if score.late and score.warning is not None]
        for metric, values in ((names.ERROR, errors), (names.WARNING, warnings)):
            if values:
                self.distributions[metric].observe(sum(values) / len(values), len(values))
        self.counters[names.IN_RANGE][()] += [score.in_range for score in scores].count(True)
        closings = Counter([(score.late, score.warning is not None) for score in scores])
        for (late, warned), count in closings.items():
            sla = "none" if late is None else "missed" if late else "met"
            self.counters[names.CLOSED_CASES][sla, "true" if warned else "false"] += count
