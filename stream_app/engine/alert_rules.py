"""When an alert changes its status.

An alert does not flap: a warning is withdrawn only at an event, only when the forecast is clearly safe,
and only once. A second warning stands until the matter is settled.
"""

from typing import Any

from stream_app.cases.layout import AT_RISK, BREACHED, RESOLVED, SLA, AlertRow, CaseRow
from stream_app.cases.rulebook import Role, role_of
from stream_app.compiled.kernels import Flags, kernel, step
from stream_app.compiled.rows import Row, Table
from stream_app.engine.notes import FixedParts, Subject
from stream_app.forecast.moments import EVENT, NO_SLA, PROBE, RUNNING, STOPPED, UNDECIDED
from stream_app.process.times import NO_TIME

# What a moment says about an alert
HOLD, SAFE, SETTLED, WARNING, FAILED, SETTLED_BADLY = range(6)
BILLION = 10**9


class Change(Row):
    moment: int
    case: int
    signal: int
    status: int
    number: int
    """How many changes the alert has had, with this one."""


@step
def _signal(about: int, moment: Any, unwanted: bool, at_risk: bool, safe: bool) -> int:
    if about == SLA:
        failed, at_risk = moment.overdue, at_risk and moment.phase == RUNNING
        over = decided = moment.phase == STOPPED or moment.phase == NO_SLA
    else:
        failed, over, decided = unwanted, moment.closed_at != NO_TIME, moment.outcome != UNDECIDED
    if failed and not over:
        return FAILED
    # A backfilled case that was settled before we met it is no news.
    if failed and moment.trigger != PROBE:
        return SETTLED_BADLY
    if decided:
        return SETTLED
    return WARNING if at_risk else SAFE if safe and moment.trigger == EVENT else HOLD


@step
def _next_status(alert: AlertRow, signal: int) -> int:
    """One signal may take two changes."""
    if signal == WARNING:
        return AT_RISK
    # A case that fails with its very last event is still reported as breached before it is resolved.
    if signal == FAILED or (signal == SETTLED_BADLY and not alert.has_breached):
        return BREACHED
    if alert.status == AT_RISK and (signal == HOLD or (signal == SAFE and alert.warnings > 1)):
        return AT_RISK
    return RESOLVED


@kernel
def change_alerts(
    about: int,
    roles: Table[Role],
    cases: Table[CaseRow],
    subjects: Table[Subject],
    moments: FixedParts,
    at_risk: Flags,
    safe: Flags,
    changes: Table[Change],
) -> int:
    """Move each moment's alert, and return how many `changes` that made: at most two a moment."""
    count = 0
    for place in range(len(subjects)):
        subject, moment = subjects[place], moments[place]
        unwanted = role_of(roles, subject.known_outcome).unwanted != 0
        signal, alert = (
            _signal(about, moment, unwanted, at_risk[place], safe[place]),
            cases[subject.case].alerts[about],
        )
        for _ in range(2):
            status = _next_status(alert, signal)
            if status == alert.status:
                break
            alert.status, alert.changes = status, alert.changes + 1
            alert.has_breached = status == BREACHED or signal == SETTLED_BADLY
            alert.warnings += status == AT_RISK
            if status == AT_RISK and alert.warnings == 1:
                left = max(0, moment.allowed - moment.used) / max(1, moment.allowed)
                alert.warned_at, alert.share_left = moment.seq, int(left * BILLION + 0.5)
            change, count = changes[count], count + 1
            change.moment, change.case, change.signal = place, subject.case, signal
            change.status, change.number = status, alert.changes
    return count
