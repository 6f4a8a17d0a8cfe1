"""Attributes that give the future away.

Exports often copy a finished case's values onto all of its rows. A model that learns from them scores well
on the file and fails on live cases, which do not have them yet.
"""

from typing import NamedTuple

import polars as pl

from stream_app.analysis.cases import IS_COMPLETE, case_summary
from stream_app.analysis.names import mentions, words
from stream_app.errors import InputError
from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.process.definition import Process
from stream_app.process.times import DAY, HOUR, MINUTE, SECOND

_ENDING_WORDS = words("closed close closing closure closecode resolved outcome")
_LATE_WORDS = words(
    "variant resolution final finished end ended last result status state complete completed cancelled "
    "canceled rejected approved accepted paid duration throughput satisfaction rating late delay delayed "
    "breached overdue sla verspaetung"
)
_CASES_COMPARED = 10_000
_ENOUGH_CASES = 30
_ACTIVITIES_COMPARED = 40
_VALUE = pl.col("value")


class Leak(NamedTuple):
    reason: str
    plain: bool
    """Otherwise it is only likely: not proposed, but accepted when the user lists it."""

    @property
    def verdict(self) -> str:
        return f"{'gives' if self.plain else 'may give'} the future away: {self.reason}"


def refuse_leaks(log: EventLog, process: Process) -> None:
    for name, leak in find_leaks(log, process).items():
        if leak.plain:
            raise InputError(
                f"{log.source}: the attribute {name!r} {leak.verdict}; remove it from "
                "[attributes] or, if live events do carry it, add it to `known_at_the_time` there"
            )


def find_leaks(log: EventLog, process: Process) -> dict[str, Leak]:
    listed = process.attributes
    names = [name for name in listed.categorical + listed.numeric if name not in listed.known_at_the_time]
    if not names:
        return {}
    case_ids = log.case_ids()
    if len(case_ids) > _CASES_COMPARED:
        log = log.of_cases(case_ids.sample(_CASES_COMPARED, seed=0))
    futures = _futures(log, process)
    return {name: leak for name in names if (leak := _leak(name, _beside(futures, log, name)))}


def _futures(log: EventLog, process: Process) -> pl.DataFrame:
    """What no first event can know about its case."""
    deciding = process.outcome.activities if process.outcome else {}
    outcomes = {activity: outcome for outcome, activities in deciding.items() for activity in activities}
    outcome = (
        pl.col("activity").filter(IS_COMPLETE).replace_strict(outcomes, default=None, return_dtype=pl.String)
    )
    if process.outcome and process.outcome.attribute:
        outcome = pl.col(attribute_column(process.outcome.attribute)).reverse()
    paths = log.events.group_by("case_id", maintain_order=True).agg(
        # Without regard to order, since tools break ties in time differently.
        path=(pl.col("activity").hash() // 2**24).sum(),
        later=pl.col("activity").filter(pl.col("activity") != pl.col("activity").first()).unique(),
        outcome=outcome.drop_nulls().first(),
    )
    return case_summary(log, process).hstack(paths.drop("case_id"))


def _beside(futures: pl.DataFrame, log: EventLog, name: str) -> pl.DataFrame:
    """Adds the `value` that each case has from its first moment, and whether it ever `changes`."""
    column, timestamp = pl.col(attribute_column(name)), pl.col("timestamp")
    first = column.filter(timestamp == timestamp.first()).drop_nulls().first()
    values = log.events.group_by("case_id", maintain_order=True).agg(
        value=first, changes=column.drop_nulls().n_unique() > first.is_not_null().cast(pl.UInt32)
    )
    return futures.hstack(values.drop("case_id")).filter(pl.col("duration") > 0)


def _leak(name: str, cases: pl.DataFrame) -> Leak | None:
    known = cases.drop_nulls("value")
    if known.is_empty():
        return None
    if reason := _restated_future(name, known):
        return Leak(reason, plain=True)
    fixed = 200 * cases["changes"].sum() <= known.height
    if not fixed:
        return None
    if mentions(name, _ENDING_WORDS + _LATE_WORDS) and cases["value"].n_unique() > 1:
        reason = "its name speaks of how a case turns out, yet its last value is there from the first event"
        return Leak(reason, plain=mentions(name, _ENDING_WORDS))
    reason = _foretold_future(cases) if cases.height >= _ENOUGH_CASES else None
    return Leak(reason, plain=False) if reason else None


def _restated_future(name: str, cases: pl.DataFrame) -> str | None:
    if cases.height < _ENOUGH_CASES or cases["value"].n_unique() < 2:
        return None
    if _names_the_path(name, cases):
        return "it names the path that the whole case takes"
    if _determines(cases, "outcome"):
        return "on a case's first event it already tells the outcome"
    if cases["value"].dtype == pl.String:
        same = _nearly_all(cases, pl.col("last_activity") == _VALUE)
        return "on a case's first event it already names the last activity" if same else None
    if cases["value"].n_unique() >= 5 and _nearly_all(cases, pl.col("events") == _VALUE):
        return "on a case's first event it already counts all of its events"
    durations = (pl.col("duration") / unit for unit in (1, SECOND, MINUTE, HOUR, DAY))
    close = (((_VALUE - duration).abs() <= 1 + duration / 100) for duration in durations)
    if _follows_duration(cases, 0.9) and any(_nearly_all(cases, test) for test in close):
        return "on a case's first event it already gives the case's duration"
    return None


def _names_the_path(name: str, cases: pl.DataFrame) -> bool:
    """A type of case may well fix its path, but not one type for each of many paths."""
    if mentions(name, ["variant"]):
        return _determines(cases.filter(pl.len().over("value") > 1), "path")
    one_for_each = _determines(cases, "path") and _determines(cases, "value", by="path", errors_left=0.3)
    return one_for_each and cases["path"].n_unique() >= 12


def _foretold_future(cases: pl.DataFrame) -> str | None:
    if cases["value"].dtype != pl.String and _follows_duration(cases.drop_nulls("value"), 0.98):
        return "on a case's first event it already ranks the cases by duration"
    if _determines(cases, "last_activity"):
        return "on a case's first event it already tells how the case ends"
    if _ENOUGH_CASES <= cases["value"].null_count() <= cases.height - _ENOUGH_CASES:
        counts = cases["later"].explode().drop_nulls().value_counts().sort("count", "later", descending=True)
        for activity in counts["later"].head(_ACTIVITIES_COMPARED):
            pairs = cases.select(_VALUE.is_null(), pl.col("later").list.contains(activity))
            if _determines(pairs, "later", errors_left=0.15):
                return f"whether it is filled in on a case's first event tells whether {activity!r} follows"
    return None


def _determines(cases: pl.DataFrame, target: str, by: str = "value", errors_left: float = 0.03) -> bool:
    """Whether knowing `by` leaves next to none of the errors of always guessing the commonest `target`."""
    shared = cases.filter(pl.len().over(by) > 1)
    if 2 * shared.height <= cases.height:
        return False
    counts = shared.group_by(by, target).len()
    guessing = shared.height - int(counts.group_by(target).agg(pl.sum("len")).select(pl.max("len")).item())
    knowing = shared.height - int(counts.group_by(by).agg(pl.max("len"))["len"].sum())
    return guessing >= _ENOUGH_CASES // 2 and knowing <= errors_left * guessing


def _follows_duration(cases: pl.DataFrame, correlation: float) -> bool:
    return bool(abs(cases.select(pl.corr("value", "duration", method="spearman")).item() or 0) >= correlation)


def _nearly_all(cases: pl.DataFrame, test: pl.Expr) -> bool:
    return bool(cases.select(test.fill_null(False).mean()).item() >= 0.95)
