"""A log's completed activities, case by case, with the time spent on and before each."""

import polars as pl

from stream_app.analysis.cases import IS_COMPLETE
from stream_app.logs.event_log import EventLog
from stream_app.process.event import COMPLETE, START

_CASE, _ACTIVITY, _END = pl.col("case"), pl.col("activity"), pl.col("end")
FOLLOWS_IN_CASE = (_CASE.shift() == _CASE).fill_null(False)


def steps_of(log: EventLog) -> pl.DataFrame:
    """Grouped by `case`, a position in `log.case_ids()`: `activity`, `end`, and `start` if recorded."""
    case_ids, activities = log.case_ids(), log.events["activity"].unique().sort()
    events = pl.DataFrame(
        {
            "case": log.events["case_id"].cast(pl.Enum(case_ids)).to_physical().cast(pl.UInt32),
            "activity": log.events["activity"].cast(pl.Enum(activities)),
            "end": log.events["timestamp"],
            "complete": log.events.select(IS_COMPLETE).to_series(),
        }
    ).filter(log.events["lifecycle"].is_in([START, COMPLETE]))
    steps = events.with_columns(start=pl.lit(None, pl.Int64)) if events["complete"].all() else _paired(events)
    return steps.drop("complete").sort("case", maintain_order=True)


def _paired(events: pl.DataFrame) -> pl.DataFrame:
    """A complete event belongs with the start of the same activity just before it."""
    after_its_start = FOLLOWS_IN_CASE & (_ACTIVITY.shift() == _ACTIVITY) & ~pl.col("complete").shift()
    by_activity = events.with_row_index().sort("case", "activity", "index")
    paired = by_activity.with_columns(start=pl.when(after_its_start).then(_END.shift()))
    return paired.filter("complete").sort("index").drop("index")


def with_waits(steps: pl.DataFrame) -> pl.DataFrame:
    """Adds the `previous` activity and the `wait` since it ended: up to the start, or else to the end."""
    wait = (pl.coalesce("start", "end") - _END.shift()).clip(lower_bound=0)
    return steps.with_columns(
        previous=pl.when(FOLLOWS_IN_CASE).then(_ACTIVITY.shift()), wait=pl.when(FOLLOWS_IN_CASE).then(wait)
    )


def variant_of_each_case(steps: pl.DataFrame) -> pl.DataFrame:
    """`case`, and a `variant` number that cases share when they complete the same activities in order."""
    position = pl.int_range(pl.len(), dtype=pl.UInt32)
    in_case = position - pl.when(~FOLLOWS_IN_CASE).then(position).forward_fill()
    placed = (_ACTIVITY.to_physical().cast(pl.UInt64) * 2**32 + in_case).hash()
    return steps.select("case", variant=placed).group_by("case", maintain_order=True).sum()
