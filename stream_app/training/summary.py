"""What training found, in a few lines."""

from collections.abc import Iterator
from typing import Any

from stream_app.forecast.model import Model
from stream_app.process.transition_system import hand_drawn
from stream_app.wording import span


def summary(model: Model) -> str:
    return "\n".join(f"{label:<16}{text}" for label, text in _lines(model))


def _lines(model: Model) -> Iterator[tuple[str, str]]:
    metrics, states, validation = model.metrics, model.states, model.metrics["validation"]
    unfinished = f" ({metrics['unfinished_cases']:,} unfinished)" if metrics["unfinished_cases"] else ""
    yield "Learned from", f"{metrics['cases']:,} cases{unfinished}, {metrics['events']:,} events"
    if left_out := metrics.get("too_recent_cases"):
        yield (
            "",
            f"not from the newest {left_out:,}: the log ends too soon to show the slow ones",
        )
    kind = "as drawn" if hand_drawn(states.supplied) else f"{states.abstraction}, horizon {states.horizon}"
    yield "Predictor", f"{metrics['predictor']}; {len(model.system.states):,} states ({kind})"
    yield "Checked on", f"the latest {validation['cases']:,} cases, before learning from them"
    yield (
        "Remaining time",
        f"off by {span(validation['mae_seconds'])} on average "
        f"(each state's median: {span(validation['state_median_mae_seconds'])}); "
        f"{validation['range_coverage']:.0%} within p10 to p90",
    )
    if alerts := metrics.get("sla_alerts"):
        yield from _sla_lines(alerts, model.process.sla.min_precision if model.process.sla else None)
    if alerts := metrics.get("outcome_alerts"):
        threshold = alerts["threshold"]
        no_warnings = "only once it has happened: the validation cases gave no way to foresee it"
        yield "Outcome alerts", f"at a probability of {threshold:.2g}" if threshold else no_warnings


def _sla_lines(alerts: dict[str, Any], min_precision: float | None) -> Iterator[tuple[str, str]]:
    if alerts["uses_rule_because"]:
        yield "SLA alerts", f"when 80% of the time is gone, because {alerts['uses_rule_because']}"
    else:
        yield (
            "SLA alerts",
            f"at a breach probability of {alerts['threshold']:.2g}, or more early in a case",
        )
        yield "", f"the model: {_score(alerts['validation'])}"
    if alerts["rule"]["late"]:
        yield "", f"the 80% rule: {_score(alerts['rule'])}"
        if min_precision and alerts["validation"]["precision"] < min_precision:
            yield "", f"min_precision = {min_precision} was not reached"


def _score(score: dict[str, Any]) -> str:
    return (
        f"precision {score['precision']:.0%}, {score['caught']:,} of {score['late']:,} late cases caught, "
        f"mean warning {score['warning']:.0%} of the allowed time"
    )
