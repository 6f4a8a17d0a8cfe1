"""A case's SLA clock: its deadline, its pauses, and the marks at which a silent case is re-scored."""

from collections.abc import Mapping
from zoneinfo import ZoneInfo

from msgspec import Struct

from stream_app.process.calendar import Calendar, WorkingCalendar
from stream_app.process.definition import SlaSection
from stream_app.process.event import Value

MARKS = 20


class SlaClock(Struct, array_like=True, gc=False):
    """Amounts are in working time. Without a deadline no SLA applies now, but the clock is still kept."""

    start: int
    allowed: int = 0
    carried: int | None = None
    """A deadline that the case brought with it."""
    deadline: int | None = None
    excluded: int = 0
    """Spent in finished pauses, or between a stop and a restart."""
    halted_at: int | None = None
    paused: bool = False
    stopped: bool = False
    overdue: bool = False
    mark: int | None = None
    """The next twentieth of the allowed time, or the deadline. None unless it is counting down."""


class Sla:
    def __init__(self, section: SlaSection, zone: ZoneInfo) -> None:
        self._section = section
        hours = section.calendar
        calendar = WorkingCalendar(hours.days, hours.hours, hours.holidays, zone) if hours else Calendar()
        self._between, self._after = calendar.between, calendar.after
        self.terms = frozenset(
            filter(None, (section.start_attribute, section.deadline_attribute, section.by))
        )
        """The attributes that decide the deadline."""

    def agree_terms(self, clock: SlaClock, started: int, attributes: Mapping[str, Value]) -> None:
        """Set the start and the allowance from the case's attributes. Time used and paused is kept."""
        section = self._section
        start = int(attributes.get(section.start_attribute or "", started))
        carried = attributes.get(section.deadline_attribute or "")
        if carried is None:
            allowed = section.targets.get(str(attributes.get(section.by or "")), section.within) or 0
        else:
            carried = int(carried)
            allowed = max(1, self._between(start, carried))
        if (start, allowed, carried) != (clock.start, clock.allowed, clock.carried):
            clock.start, clock.allowed, clock.carried = start, allowed, carried
            clock.deadline = self._deadline(clock, clock.excluded)
            clock.overdue, clock.mark = False, None

    def run(self, clock: SlaClock, halted: bool, event_time: int, now: int) -> None:
        """Halt or resume the clock at an event, and see whether the deadline has passed by `now`."""
        if not halted and clock.mark is not None and now < clock.mark:
            return
        if halted and clock.halted_at is None:
            clock.halted_at = event_time
        elif not halted and clock.halted_at is not None:
            clock.excluded += self._halted_for(clock, event_time)
            clock.halted_at = None
            if not clock.overdue:
                clock.deadline = self._deadline(clock, clock.excluded)
        if clock.deadline is not None:
            until = now if clock.halted_at is None else clock.halted_at
            # An event right on the deadline is in time, unless the deadline's timer came first.
            clock.overdue = until > clock.deadline or (clock.overdue and until == clock.deadline == now)
        self._set_mark(clock, now)

    def wait(self, clock: SlaClock, now: int) -> None:
        if clock.mark is not None and clock.deadline is not None:
            clock.overdue = now >= clock.deadline
            self._set_mark(clock, now)

    def used(self, clock: SlaClock, now: int) -> int:
        used = (
            self._between(clock.start, now if clock.halted_at is None else clock.halted_at) - clock.excluded
        )
        return used if used > 0 else 0

    def deadline_if_resumed(self, clock: SlaClock, now: int) -> int | None:
        return self._deadline(clock, clock.excluded + self._halted_for(clock, now))

    def _set_mark(self, clock: SlaClock, now: int) -> None:
        if clock.deadline is None or clock.overdue or clock.halted_at is not None:
            clock.mark = None
        elif (passed := self.used(clock, now) * MARKS // clock.allowed) + 1 >= MARKS:
            clock.mark = clock.deadline
        else:
            clock.mark = self._after(clock.start, clock.excluded - (-clock.allowed * (passed + 1) // MARKS))

    def _halted_for(self, clock: SlaClock, now: int) -> int:
        return 0 if clock.halted_at is None else max(0, self._between(max(clock.halted_at, clock.start), now))

    def _deadline(self, clock: SlaClock, excluded: int) -> int | None:
        if clock.carried is not None:
            return self._after(clock.carried, excluded)
        return self._after(clock.start, clock.allowed + excluded) if clock.allowed else None
