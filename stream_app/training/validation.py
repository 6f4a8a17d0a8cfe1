"""Trying a model on the validation cases: to set its thresholds, and to record how well it did."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from stream_app.forecast.alarms import Alarms
from stream_app.forecast.model import Model
from stream_app.forecast.predictors import Floats
from stream_app.logs.event_log import EventLog
from stream_app.training.alarms import set_breach_alarm, youden_threshold
from stream_app.training.average import annotate
from stream_app.training.examples import Examples
from stream_app.training.material import Material, events_of, undecided
from stream_app.training.preparation import watch

Metrics = dict[str, Any]


def validate(
    trial: Model, material: Material, log: EventLog, rehearsed_breach: Callable[[Examples], Floats] | None
) -> tuple[Alarms, Metrics]:
    events = events_of(material.validation)
    alarms, metrics = Alarms(), _time_metrics(trial, material, events)
    if sla := trial.process.sla:
        watched, judged = watch(log, material, material.taught if rehearsed_breach else material.held_out)
        probability = rehearsed_breach(watched) if rehearsed_breach else trial.time.breach(watched.moments)
        alarms, score, rule, why_rule = set_breach_alarm(watched, judged, probability, sla.min_precision)
        metrics["sla_alerts"] = {
            "threshold": alarms.breach_threshold,
            "uses_rule_because": why_rule,
            "cases": int(judged.sum()),
            "validation": score._asdict(),
            "rule": rule._asdict(),
        }
        if score.caught:
            metrics["live_baselines"] |= {
                "alert_precision": score.precision,
                "late_missed": 1 - score.caught / score.late,
                "warning_share": score.warning * score.late / score.caught,
            }
    if trial.outcome and trial.unwanted_codes:
        threshold = _outcome_threshold(trial, undecided(events))
        alarms = replace(alarms, outcome_threshold=threshold)
        metrics["outcome_alerts"] = {"threshold": threshold}
    return alarms, metrics


def _time_metrics(trial: Model, material: Material, events: Examples) -> Metrics:
    truth, (low, middle, high) = events.remaining.round(), trial.forecast(events.moments).remaining.T
    errors, covered = np.abs(middle - truth), (low <= truth) & (truth <= high)
    medians = annotate(events_of(material.fit), material.states).median[events.moments["head"]]
    first = np.diff(events.case, prepend=-1) != 0
    return {
        "validation": {
            "cases": int(material.held_out.sum()),
            "mae_seconds": float(errors.mean()),
            "state_median_mae_seconds": float(np.abs(medians - truth).mean()),
            "range_coverage": float(covered.mean()),
        },
        "live_baselines": {
            "first_forecast_error_seconds": float(errors[first].mean()),
            "range_coverage": float(covered[first].mean()),
        },
    }


def _outcome_threshold(trial: Model, events: Examples) -> float | None:
    outcome = trial.forecast(events.moments).outcome
    assert outcome is not None
    return youden_threshold(trial.unwanted(outcome), np.isin(events.of_case("outcome"), trial.unwanted_codes))
