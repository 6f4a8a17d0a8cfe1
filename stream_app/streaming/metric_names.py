"""Every metric that a worker exposes. The docs, dashboards and alert rules are tested against this module.

Each also has the label `process`.
"""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["counter", "gauge", "histogram", "summary"]


@dataclass(frozen=True, eq=False)
class Metric:
    name: str
    kind: Kind
    help: str
    labels: tuple[str, ...]


METRICS: list[Metric] = []


def _metric(name: str, kind: Kind, description: str, *labels: str) -> Metric:
    METRICS.append(Metric(f"casecast_{name}", kind, description, labels))
    return METRICS[-1]


# The service
EVENTS = _metric("events_total", "counter", "Events read and committed, repeats included")
FORWARDED = _metric("forwarded_records_total", "counter", "Records sent on to their case's partition")
DEAD_LETTERS = _metric("dead_letters_total", "counter", "Records refused", "reason")
LAG = _metric("lag_records", "gauge", "Records on the events topic that are not yet committed", "partition")
LATENCY = _metric("latency_seconds", "histogram", "From an event's arrival in Kafka to its commit")
BATCH_TIME = _metric("batch_duration_seconds", "histogram", "From decoding a batch to its commit")
REDIS_TIME = _metric("redis_duration_seconds", "histogram", "The part of a batch spent waiting for Redis")
REBALANCES = _metric("rebalances_total", "counter", "Times that the worker was assigned partitions")
PARTITIONS = _metric("owned_partitions", "gauge", "Partitions that the worker is processing")
LAST_PROGRESS = _metric(
    "last_progress_timestamp_seconds", "gauge", "When the worker last finished a turn, busy or idle"
)
LAST_INPUT = _metric("last_input_timestamp_seconds", "gauge", "When the latest event reached Kafka")

# The process
OPEN_CASES = _metric("open_cases", "gauge", "Open cases", "standing")
STATE_CASES = _metric("state_cases", "gauge", "Open cases in each state", "standing", "state")
ALERTS = _metric("alerts_total", "counter", "Alerts published", "type", "status")
CLOSED_CASES = _metric(
    "closed_cases_total", "counter", "Cases that closed, by their SLA and any warning of it", "sla", "warned"
)

# The model
MODEL = _metric("model_info", "gauge", "Always 1; the labels name the bundle", "version")
PREDICTIONS = _metric("predictions_total", "counter", "Predictions published", "trigger", "basis")
UNSEEN = _metric("unseen_activity_events_total", "counter", "Events of an activity that training never saw")
ERROR = _metric("forecast_error_seconds", "summary", "How far a closed case's first forecast was off")
IN_RANGE = _metric("forecasts_in_range_total", "counter", "Closed cases that ended within their first range")
WARNING = _metric("warning_time_ratio", "summary", "The share of its SLA left when a late case was warned")
TRAINING_ERROR = _metric("training_error_seconds", "gauge", "The first forecast's mean error in training")
TRAINING_RATIO = _metric("training_ratio", "gauge", "The other measures of accuracy in training", "measure")
