"""Where a case's times fall on its bar, in percent of the bar's width."""

from datetime import datetime
from typing import NamedTuple, Self

from stream_app.web.case_view import CaseView

_DEADLINE_AT = 55
_WIDEST = 98


class Timeline(NamedTuple):
    now: float
    earliest: float
    expected: float
    latest: float
    deadline: float | None

    @classmethod
    def of(cls, case: CaseView, now: datetime, aligned: bool) -> Self:
        """`aligned` puts every deadline at the same spot, so that a column of bars reads at a glance."""
        now = case.expected_end if case.standing == "closed" else now
        if aligned and case.deadline and case.standing != "breached":
            anchor, spot = case.deadline, _DEADLINE_AT
        else:
            anchor, spot = max(now, case.latest_end, case.deadline or now), _WIDEST
        scale = spot / max(1.0, (anchor - case.started).total_seconds())

        def at(time: datetime) -> float:
            return round(min(_WIDEST, max(0, (time - case.started).total_seconds() * scale)), 1)

        ends = case.earliest_end, case.expected_end, case.latest_end
        return cls(
            at(now), at(ends[0]), at(ends[1]), at(ends[2]), at(case.deadline) if case.deadline else None
        )
