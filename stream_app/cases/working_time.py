"""Working time: how much of it lies between two instants, and when a given amount of it has passed."""

from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from stream_app.compiled.kernels import step
from stream_app.compiled.rows import Instant, Row, Table
from stream_app.process.calendar import working_periods
from stream_app.process.definition import CalendarSection, Process
from stream_app.process.times import EARLIEST, LATEST, LONGEST_DURATION

_ROUND_THE_CLOCK = [(EARLIEST, LATEST + 5 * LONGEST_DURATION)]


class Shift(Row):
    opens: Instant
    worked_before: int


Shifts = Table[Shift]
"""Every shift from 1900 to 2199, and one that never opens."""


def shifts_of(process: Process) -> Shifts:
    return _shifts(process.sla.calendar if process.sla else None, process.zone)


@lru_cache(maxsize=4)
def _shifts(calendar: CalendarSection | None, zone: ZoneInfo) -> Shifts:
    periods = calendar and working_periods(calendar.days, calendar.hours, calendar.holidays, zone)
    opens, closes = np.array(periods or _ROUND_THE_CLOCK).T
    shifts = Shift.table(len(opens) + 1)
    shifts["opens"][:] = np.append(opens, max(LATEST, closes[-1]))
    shifts["worked_before"][1:] = np.cumsum(closes - opens)
    return shifts


@step
def between(shifts: Shifts, start: int, end: int) -> int:
    return _worked_by(shifts, end) - _worked_by(shifts, start)


@step
def after(shifts: Shifts, start: int, amount: int) -> int:
    """The first instant by which `amount` of working time has passed since `start`."""
    if amount <= 0:
        return start
    target = _worked_by(shifts, start) + amount
    low, high = 0, len(shifts)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if shifts[middle].worked_before < target else (low, middle)
    return shifts[low].opens + target - shifts[low].worked_before


@step
def _worked_by(shifts: Shifts, instant: int) -> int:
    low, high = 0, len(shifts) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if shifts[middle].opens <= instant else (low, middle)
    return min(shifts[low].worked_before + max(0, instant - shifts[low].opens), shifts[low + 1].worked_before)
