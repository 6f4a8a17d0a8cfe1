"""Comparing what was said about a case with how it ended."""

from collections.abc import Iterator

from stream_app.engine.step import Score
from stream_app.forecast.model import Forecast
from stream_app.forecast.moments import EVENT, NO_SLA, Moments
from stream_app.process.case import Case
from stream_app.process.times import NO_TIME, SECOND


def note_first_forecasts(cases: list[Case], moments: Moments, forecast: Forecast) -> None:
    first = (moments["seq"] == 1) & (moments["trigger"] == EVENT) & (moments["closed_at"] == NO_TIME)
    if len(rows := first.nonzero()[0]):
        ends = moments["as_of"][rows, None] + forecast.remaining[rows].astype(int) * SECOND
        for row, (earliest, expected, latest) in zip(rows.tolist(), ends.tolist(), strict=True):
            cases[row].first_forecast = earliest, expected, latest


def score_closings(cases: list[Case], moments: Moments) -> Iterator[Score]:
    if len(rows := (moments["closed_at"] != NO_TIME).nonzero()[0]):
        columns = (moments[name][rows].tolist() for name in ("seq", "closed_at", "phase", "overdue"))
        for row, seq, closed_at, phase, overdue in zip(rows.tolist(), *columns, strict=True):
            if not (case := cases[row]).scored:
                yield _score(case, seq, closed_at, None if phase == NO_SLA else overdue)
                case.scored, case.first_forecast = True, None


def _score(case: Case, seq: int, ended: int, late: bool | None) -> Score:
    error = in_range = warning = None
    if case.first_forecast:
        earliest, expected, latest = case.first_forecast
        error, in_range = abs(ended - expected) / SECOND, earliest <= ended <= latest
    if late is not None and case.sla_alert and case.sla_alert.first_warning:
        warned_at, share_left = case.sla_alert.first_warning
        # The same batch may go on to reopen the case and warn of it.
        warning = share_left if warned_at < seq else None
    return Score(error, in_range, late, warning)
