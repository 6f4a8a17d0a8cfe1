"""A case's SLA clock: its deadline, its pauses, and the marks at which a silent case is re-scored."""

from stream_app.cases.layout import SlaClock
from stream_app.cases.working_time import Shifts, after, between
from stream_app.compiled.kernels import step
from stream_app.process.times import NO_TIME

MARKS = 20


@step
def agree_terms(shifts: Shifts, clock: SlaClock, start: int, target: int, carried: int) -> None:
    """A carried deadline overrides the target. Time used and paused is kept."""
    allowed = target if carried == NO_TIME else max(1, between(shifts, start, carried))
    if start != clock.start or allowed != clock.allowed or carried != clock.carried:
        clock.start, clock.allowed, clock.carried = start, allowed, carried
        clock.deadline = _deadline(shifts, clock, clock.excluded)
        clock.overdue, clock.mark = False, NO_TIME


@step
def run(shifts: Shifts, clock: SlaClock, halted: bool, event_time: int, now: int) -> None:
    """Halt or resume the clock at an event, and see whether the deadline has passed by `now`."""
    if not halted and now < clock.mark:
        return
    if halted and clock.halted_at == NO_TIME:
        clock.halted_at = event_time
    elif not halted and clock.halted_at != NO_TIME:
        clock.excluded += _halted_for(shifts, clock, event_time)
        clock.halted_at = NO_TIME
        if not clock.overdue:
            clock.deadline = _deadline(shifts, clock, clock.excluded)
    if clock.deadline != NO_TIME:
        until = now if clock.halted_at == NO_TIME else clock.halted_at
        # An event right on the deadline is in time, unless the deadline's timer came first.
        clock.overdue = until > clock.deadline or (clock.overdue and until == clock.deadline == now)
    _set_mark(shifts, clock, now)


@step
def idle(shifts: Shifts, clock: SlaClock, now: int) -> None:
    if clock.mark != NO_TIME:
        clock.overdue = now >= clock.deadline
        _set_mark(shifts, clock, now)


@step
def used(shifts: Shifts, clock: SlaClock, now: int) -> int:
    until = now if clock.halted_at == NO_TIME else clock.halted_at
    return max(0, between(shifts, clock.start, until) - clock.excluded)


@step
def deadline_if_resumed(shifts: Shifts, clock: SlaClock, now: int) -> int:
    return _deadline(shifts, clock, clock.excluded + _halted_for(shifts, clock, now))


@step
def _set_mark(shifts: Shifts, clock: SlaClock, now: int) -> None:
    if clock.deadline == NO_TIME or clock.overdue or clock.halted_at != NO_TIME:
        clock.mark = NO_TIME
        return
    following = used(shifts, clock, now) * MARKS // clock.allowed + 1
    if following >= MARKS:
        clock.mark = clock.deadline
    else:
        clock.mark = after(shifts, clock.start, clock.excluded - (-clock.allowed * following // MARKS))


@step
def _halted_for(shifts: Shifts, clock: SlaClock, now: int) -> int:
    return max(0, between(shifts, max(clock.halted_at, clock.start), now))


@step
def _deadline(shifts: Shifts, clock: SlaClock, excluded: int) -> int:
    if clock.carried != NO_TIME:
        return after(shifts, clock.carried, excluded)
    return after(shifts, clock.start, clock.allowed + excluded) if clock.allowed else NO_TIME
