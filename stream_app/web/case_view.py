"""A case as readers see it. As JSON these are the API's answers; the pages and the export show the same."""

from datetime import datetime, timedelta
from typing import Self

from msgspec import Struct

from stream_app.engine.messages import Range
from stream_app.forecast.model import AlertType, Model
from stream_app.process.case import AlertState, Basis, Case, Standing, Status
from stream_app.process.times import SECOND, to_datetime


class AlertView(Struct):
    type: AlertType
    status: Status
    reasons: tuple[str, ...]


class EventView(Struct):
    timestamp: datetime
    activity: str
    lifecycle: str
    worked_seconds: int | None


class CaseView(Struct):
    case_id: str
    standing: Standing
    risk: float
    seq: int
    as_of: datetime
    started: datetime
    last_event: datetime
    activity: str
    running: list[str]
    state: str
    basis: Basis
    remaining_seconds: Range
    expected_end: datetime
    deadline: datetime | None
    paused: bool
    breach_probability: float | None
    outcome: dict[str, float] | None
    alerts: list[AlertView]
    attributes: dict[str, str | float | datetime]

    @classmethod
    def of(cls, case: Case, model: Model) -> Self:
        outlook, kinds = case.outlook, model.process.carried
        alerts: dict[AlertType, AlertState | None] = {"sla": case.sla_alert, "outcome": case.outcome_alert}
        return cls(
            case_id=case.id,
            standing=outlook.standing,
            risk=outlook.risk,
            seq=case.seq,
            as_of=to_datetime(case.as_of),
            started=to_datetime(case.started),
            last_event=to_datetime(case.last),
            activity=case.activity,
            running=list(case.running),
            state=outlook.state,
            basis=outlook.basis,
            remaining_seconds=Range(outlook.p10, outlook.p50, outlook.p90),
            expected_end=to_datetime(case.closed_at or case.as_of + outlook.p50 * SECOND),
            deadline=None if outlook.deadline is None else to_datetime(outlook.deadline),
            paused=case.halted and case.closed_at is None,
            breach_probability=outlook.breach_probability,
            outcome=outlook.outcome,
            alerts=[AlertView(about, at.status, at.reasons) for about, at in alerts.items() if at],
            attributes={
                name: to_datetime(value) if kinds[name] == "time" and isinstance(value, int) else value
                for name, value in case.attributes.items()
                if name in kinds
            },
        )

    @property
    def earliest_end(self) -> datetime:
        return self._end(self.remaining_seconds.p10)

    @property
    def latest_end(self) -> datetime:
        return self._end(self.remaining_seconds.p90)

    @property
    def reasons(self) -> list[str]:
        """Of the alerts that stand, as they were when each was raised. A missed deadline needs none."""
        standing = [
            alert
            for alert in self.alerts
            if alert.status == "at_risk" or (alert.type, alert.status) == ("outcome", "breached")
        ]
        return list(dict.fromkeys(reason for alert in standing for reason in alert.reasons))

    def _end(self, seconds: int) -> datetime:
        return self.expected_end + timedelta(seconds=seconds - self.remaining_seconds.p50)


def latest_events(case: Case) -> list[EventView]:
    """Newest first."""
    return [
        EventView(to_datetime(time), activity, lifecycle, round(worked) or None)
        for time, activity, worked, lifecycle in case.latest_events
    ]
