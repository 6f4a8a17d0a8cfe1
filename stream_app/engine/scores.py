"""Comparing what was said about a case with how it ended."""

from typing import NamedTuple

from stream_app.cases.layout import SLA, CaseRow
from stream_app.compiled.kernels import FloatMatrix, kernel
from stream_app.compiled.rows import Row, Table
from stream_app.engine.alert_rules import BILLION
from stream_app.engine.fold import Folded
from stream_app.engine.notes import FixedParts, Subject, fixed_parts
from stream_app.forecast.model import Forecast
from stream_app.forecast.moments import EVENT, NO_SLA
from stream_app.process.times import NO_TIME, SECOND


class Score(NamedTuple):
    """How right we were about a case, known when it first closes."""

    error_seconds: float | None
    """The first forecast's p50 against the true end. None if the case never had one while open."""
    in_range: bool | None
    late: bool | None
    """None if no SLA applied."""
    warning: float | None
    """The share of the allowed time that was left at the first warning. None if there was none."""


class _ScoreRow(Row):
    """A `Score` in whole numbers, negative for None."""

    error: int
    in_range: int
    late: int
    warning: int


def score_closings(cases: Table[CaseRow], folded: Folded, forecast: Forecast) -> list[Score]:
    """Also notes each new case's first forecast."""
    scores = _ScoreRow.table(len(folded.subjects))
    count = _score(cases, folded.subjects, fixed_parts(folded.moments.rows), forecast.remaining, scores)
    return [
        Score(
            error_seconds=None if error < 0 else error / SECOND,
            in_range=None if error < 0 else bool(in_range),
            late=None if late < 0 else bool(late),
            warning=None if warning < 0 else warning / BILLION,
        )
        for error, in_range, late, warning in (scores[:count].tolist() if count else ())
    ]


@kernel
def _score(
    cases: Table[CaseRow],
    subjects: Table[Subject],
    moments: FixedParts,
    remaining: FloatMatrix,
    scores: Table[_ScoreRow],
) -> int:
    count = 0
    for place in range(len(subjects)):
        case, moment = cases[subjects[place].case], moments[place]
        ends, ended, alert = case.first_forecast, moment.closed_at, case.alerts[SLA]
        if ended == NO_TIME and moment.seq == 1 and moment.trigger == EVENT:
            for level in range(3):
                ends[level] = moment.as_of + int(remaining[place, level]) * SECOND
        elif ended != NO_TIME and not case.scored:
            score, count, case.scored = scores[count], count + 1, True
            score.error = -1 if ends[1] == NO_TIME else abs(ended - ends[1])
            score.in_range = ends[0] <= ended <= ends[2]
            score.late = -1 if moment.phase == NO_SLA else moment.overdue
            # The same batch may go on to reopen the case and warn of it.
            score.warning = alert.share_left if score.late >= 0 and 0 < alert.warned_at < moment.seq else -1
    return count
