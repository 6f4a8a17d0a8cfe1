"""What `casecast demo` shows of a replay: its totals, its first warnings, and one case from end to end."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from textwrap import shorten

from stream_app.engine.messages import Alert, Prediction
from stream_app.engine.predictions import Predictions
from stream_app.engine.step import Step
from stream_app.process.event import COMPLETE, LIFECYCLES
from stream_app.wording import printable, span

_WARNINGS_SHOWN = 4
_STORY_LINES = 14
_WIDTH = 100


def replay_text(steps: Iterable[Step]) -> str:
    batches, lifecycles, alerts = list[Predictions](), list[bytes](), list[Alert]()
    for step in steps:
        batches.append(step.predictions)
        lifecycles.append(step.moments["trail"]["lifecycle"][:, 0].tobytes())
        alerts += step.alerts
    warnings = [alert for alert in alerts if alert.status == "at_risk"]
    blocks = [_totals(sum(map(len, batches)), alerts)]
    if warnings:
        blocks.append("\n".join(_first_warnings(warnings)))
        followed = min(warnings, key=lambda alert: alert.type != "sla").case_id
        title = "the first to be warned of"
    else:
        followed, title = next(batch[0].case_id for batch in batches if batch), "the first to start"
    life = [
        (batch[row], LIFECYCLES[codes[row]])
        for batch, codes in zip(batches, lifecycles, strict=True)
        for row in batch.rows_of(followed)
    ]
    story = _story(life, [alert for alert in alerts if alert.case_id == followed])
    return "\n\n".join([*blocks, "\n".join([printable(f"The story of {followed}, {title}"), *story])])


def _totals(predictions: int, alerts: list[Alert]) -> str:
    counts = Counter(alert.status for alert in alerts)
    kinds = f" ({', '.join(f'{count:,} {status}' for status, count in sorted(counts.items()))})"
    return (
        f"The engine published {predictions:,} predictions and {len(alerts):,} alerts{kinds * bool(alerts)}."
    )


def _first_warnings(warnings: list[Alert]) -> Iterator[str]:
    yield "The first warnings"
    for alert in warnings[:_WARNINGS_SHOWN]:
        fear = f"missing {_time(alert.deadline)}" if alert.type == "sla" else "an unwanted outcome"
        yield printable(f"  {_time(alert.as_of)}  {alert.case_id}: {alert.probability:.0%} chance of {fear}")
        yield from (f"      {shorten(printable(reason), _WIDTH - 6)}" for reason in alert.reasons)


def _story(life: list[tuple[Prediction, str]], alerts: list[Alert]) -> Iterator[str]:
    """Its completed activities, and any other moment at which an alert changed."""
    rows: list[list[str]] = []
    for (prediction, lifecycle), following in zip(life, [*life[1:], None], strict=True):
        is_last_then = following is None or following[0].as_of > prediction.as_of
        news = [alert for alert in alerts if is_last_then and alert.as_of == prediction.as_of]
        if news or not rows or (prediction.trigger, lifecycle) == ("event", COMPLETE):
            rows.append(_cells(prediction, lifecycle, news))
    if (spare := len(rows) - _STORY_LINES) > 0:
        quiet = [number for number, row in enumerate(rows[:-1]) if number and not row[-1]]
        left_out = set(quiet[-spare:])
        rows = [row for number, row in enumerate(rows) if number not in left_out]
    headings = ["As of (UTC)", "#", "Activity", "Time left (80% range)", "Late?", "Alert"]
    columns = [column for column in zip(headings, *rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "  ".join(["", *map(str.ljust, row, widths)]).rstrip()


def _cells(prediction: Prediction, lifecycle: str, news: list[Alert]) -> list[str]:
    left, chance = prediction.remaining_seconds, prediction.breach_probability
    on_event = prediction.trigger == "event"
    activity = printable(prediction.activity)[:28] + ("" if lifecycle == COMPLETE else f" ({lifecycle})")
    return [
        _time(prediction.as_of),
        str(prediction.seq) if on_event else "",
        activity if on_event else "(no event)",
        "finished" if prediction.closed else f"{span(left.p50)} ({span(left.p10)} to {span(left.p90)})",
        "" if chance is None else f"{chance:.0%}",
        ", ".join(f"{alert.type} {alert.status}" for alert in news),
    ]


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M}"
