"""Comparing what was said about a case with how it ended."""

from collections.abc import Iterator

from stream_app.engine.fold import Subject
from stream_app.engine.messages import Prediction
from stream_app.engine.step import Score
from stream_app.forecast.moments import Moments
from stream_app.process.case import Case
from stream_app.process.times import NO_TIME, SECOND


def scores_for(subjects: list[Subject], moments: Moments, predictions: list[Prediction]) -> Iterator[Score]:
    """Remember each case's first forecast, and score the cases that close."""
    rows = ((moments["seq"] == 1) | (moments["closed_at"] != NO_TIME)).nonzero()[0]
    columns = (moments[name][rows].tolist() for name in ("as_of", "closed_at", "overdue"))
    for row, as_of, closed_at, overdue in zip(rows.tolist(), *columns, strict=True):
        case, prediction = subjects[row][0], predictions[row]
        if closed_at == NO_TIME:
            if prediction.trigger == "event":
                left = prediction.remaining_seconds
                case.first_forecast = (
                    as_of + left.p10 * SECOND,
                    as_of + left.p50 * SECOND,
                    as_of + left.p90 * SECOND,
                )
        elif not case.scored:
            yield _score(case, prediction.seq, closed_at, overdue if prediction.deadline else None)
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
