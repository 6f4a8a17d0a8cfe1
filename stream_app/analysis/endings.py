"""How a log's cases end, and how long they take to."""

from typing import NamedTuple

import polars as pl

from stream_app.analysis.cases import IS_COMPLETE
from stream_app.logs.event_log import EventLog
from stream_app.process.times import DAY, HOUR, MINUTE, SECOND

# A wrong end activity makes finished cases look open for ever, so the evidence must be nearly unanimous.
_LAST_WHEN_IT_OCCURS = 0.9
_CASES_EXPLAINED = 0.98
_SLA_QUANTILE = 0.8


class Endings(NamedTuple):
    end_activities: list[str]
    """Empty unless the log clearly has them."""
    last_activities: dict[str, float]
    """The share of cases that stop at each activity, largest first."""


def propose_endings(log: EventLog, cases: pl.DataFrame) -> Endings:
    last = cases["last_activity"].drop_nulls().alias("activity").value_counts(name="lasts")
    occurrences = log.events.lazy().filter(IS_COMPLETE).group_by("activity").len().collect()
    last = last.join(occurrences, on="activity").sort("lasts", "activity", descending=[True, False])
    final = last.filter(pl.col("lasts") >= _LAST_WHEN_IT_OCCURS * pl.col("len"), pl.col("lasts") > 1)[
        "activity"
    ]
    ends_so = pl.col("last_activity").is_in(final.implode()).fill_null(False).mean()
    clear = _settled(cases).select(ends_so).item() >= _CASES_EXPLAINED
    shares = {name: count / cases.height for name, count in last.select("activity", "lasts").rows()}
    return Endings(final.to_list() if clear else [], shares)


def _settled(cases: pl.DataFrame) -> pl.DataFrame:
    """The cases that, when the log was exported, had been silent for longer than most cases last."""
    settled = cases.filter(pl.col("end") < pl.col("end").max() - pl.col("duration").quantile(0.9))
    return settled if 4 * settled.height >= cases.height else cases


def propose_deadline(cases: pl.DataFrame) -> str | None:
    """A round duration that about one finished case in five exceeds."""
    millis = cases.filter(~pl.col("open"))["duration"].quantile(_SLA_QUANTILE)
    if not millis or millis < SECOND:
        return None
    units = {"d": DAY, "h": HOUR, "m": MINUTE}
    unit, size = next(((unit, size) for unit, size in units.items() if millis >= 5 * size), ("s", SECOND))
    return f"{min(round(millis / size), 36_500)}{unit}"
