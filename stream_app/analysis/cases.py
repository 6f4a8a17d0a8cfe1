"""A log summed up case by case."""

import polars as pl

from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE

IS_COMPLETE = pl.col("lifecycle") == COMPLETE


def case_summary(log: EventLog, process: Process) -> pl.DataFrame:
    """Per case, oldest first: `start`, `end`, `duration`, `events`, `last_activity` and `open`."""
    timestamp = pl.col("timestamp")
    cases = log.events.group_by("case_id", maintain_order=True).agg(
        start=timestamp.first(),
        end=timestamp.last(),
        events=pl.len(),
        last_activity=pl.col("activity").filter(IS_COMPLETE).last(),
        ended=timestamp.filter(IS_COMPLETE & pl.col("activity").is_in(process.cases.end_activities)).last(),
    )
    closed = (pl.col("end") - pl.col("ended") <= process.cases.settle).fill_null(False)
    return cases.select(
        pl.exclude("ended"),
        duration=pl.col("end") - pl.col("start"),
        open=~closed & bool(process.cases.end_activities),
    )
