"""The timers that a process file leaves to training."""

import polars as pl

from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.process_file import amended
from stream_app.process.times import DAY, HOUR, LONGEST_DURATION, MINUTE, NO_TIME, SECOND, format_duration
from stream_app.training.examples import Examples

_ROUND_FIGURES = (
    *(count * unit for unit in (SECOND, MINUTE) for count in (1, 2, 5, 15, 30)),
    *(count * HOUR for count in (1, 2, 4, 8, 12)),
    *(count * DAY for count in (1, 2, 4, 7, 14, 30)),
)
_TIME = pl.col("timestamp")


def with_rescoring(process: Process, log: EventLog) -> Process:
    """A silent case is first re-scored after about a sixteenth of the median duration."""
    if process.cases.rescore_after:
        return process
    durations = log.events.group_by("case_id").agg(duration=_TIME.max() - _TIME.min())
    median = durations.filter(pl.col("duration") > 0).select(pl.median("duration")).item() or 16 * HOUR
    nearest = min(_ROUND_FIGURES, key=lambda figure: max(16 * figure / median, median / (16 * figure)))
    return amended(process, cases={"rescore_after": format_duration(nearest)})


def with_abandoning(process: Process, log: EventLog, examples: Examples) -> Process:
    """A silent case is given up after twice the longest gap, and never before it could breach."""
    if process.cases.abandon_after:
        return process
    gap = log.events.select(_TIME.diff().over("case_id").max()).item() or 0
    cases = examples.cases[examples.cases["deadline"] != NO_TIME]
    allowed = int((cases["deadline"] - cases["started"]).max(initial=0))
    if process.sla:
        allowed = max(allowed, process.sla.within or 0, *process.sla.targets.values())
    days = max(1, -(-2 * max(gap, allowed) // DAY))
    return amended(process, cases={"abandon_after": format_duration(min(days * DAY, LONGEST_DURATION))})
