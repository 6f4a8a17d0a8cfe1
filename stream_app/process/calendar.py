"""Working time: how much of it lies between two instants, and when a given amount of it has passed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import accumulate
from zoneinfo import ZoneInfo

from stream_app.process.times import DAY, LATEST, to_datetime, to_millis

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY_NUMBERS = {name[:length]: n for n, name in enumerate(_WEEKDAYS) for length in (3, None)}
_SHIFT = re.compile(r"\s*(\d{1,2}):([0-5]\d)\s*-\s*(\d{1,2}):([0-5]\d)\s*")
_MINUTES_A_DAY = 24 * 60
_MARGIN = 730 * DAY


class Calendar:
    """Round the clock: all time is working time."""

    def between(self, start: int, end: int) -> int:
        return end - start

    def after(self, start: int, amount: int) -> int:
        """The first instant by which `amount` of working time has passed since `start`."""
        return start + amount


class WorkingCalendar(Calendar):
    """Shifts by the local wall clock, so a shift that spans a clock change is an hour longer or shorter."""

    def __init__(self, days: str, hours: str, holidays: Sequence[str], zone: ZoneInfo) -> None:
        self._weekdays = parse_days(days)
        self._shifts = parse_hours(hours)
        self._holidays = holidays
        self._zone = zone
        self._opens: list[int] = []
        self._worked: list[int] = []  # before each opening, and once more for the total
        self._covered = range(0)

    def between(self, start: int, end: int) -> int:
        if start not in self._covered or end not in self._covered:
            self._cover(start, end)
        return self._worked_by(end) - self._worked_by(start)

    def after(self, start: int, amount: int) -> int:
        if amount <= 0:
            return start
        if start not in self._covered:
            self._cover(start)
        while (target := self._worked_by(start) + amount) > self._worked[-1]:
            if self._covered.stop > LATEST:
                return LATEST
            self._cover(min(LATEST, 2 * self._covered.stop - start))
        shift = bisect_left(self._worked, target) - 1
        return self._opens[shift] + target - self._worked[shift]

    def _worked_by(self, instant: int) -> int:
        shift = bisect_right(self._opens, instant) - 1
        if shift < 0:
            return 0
        return min(self._worked[shift] + instant - self._opens[shift], self._worked[shift + 1])

    def _cover(self, *instants: int) -> None:
        bounds = [instant + side for instant in instants for side in (-_MARGIN, _MARGIN)]
        if self._covered:
            bounds += [self._covered.start, self._covered.stop]
        self._covered = range(min(bounds), max(bounds))
        shifts = list(self._shifts_in(self._covered))
        self._opens = [opens for opens, _ in shifts]
        self._worked = [0, *accumulate(closes - opens for opens, closes in shifts)]

    def _shifts_in(self, period: range) -> Iterator[tuple[int, int]]:
        first, last = to_datetime(period.start - 3 * DAY).date(), to_datetime(period.stop + 3 * DAY).date()
        closed = holiday_dates(self._holidays, range(first.year, last.year + 1))
        previous_close = period.start - 5 * DAY
        for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)):
            if day.weekday() not in self._weekdays or day in closed:
                continue
            midnight = datetime.combine(day, time(), self._zone)
            for shift in self._shifts:
                opens, closes = (to_millis(midnight + timedelta(minutes=minute)) for minute in shift)
                # A wall time that the clock change skipped can land after the next one.
                opens = max(opens, previous_close)
                if closes > opens:
                    yield opens, closes
                    previous_close = closes


def parse_days(text: str) -> frozenset[int]:
    days: set[int] = set()
    for part in text.lower().split(","):
        ends = [_WEEKDAY_NUMBERS.get(name.strip(), -1) for name in part.split("-")]
        if len(ends) > 2 or -1 in ends:
            raise ValueError(f'expected days such as "mon-fri" or "mon,wed,sat-sun", found {text!r}')
        days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return frozenset(days)


def parse_hours(text: str) -> list[tuple[int, int]]:
    """Shifts as minutes from midnight. One that ends before it starts runs into the next day."""
    shifts = []
    for part in text.split(","):
        match = _SHIFT.fullmatch(part)
        opens, closes = (int(match[n]) * 60 + int(match[n + 1]) if match else -1 for n in (1, 3))
        if opens == closes or opens >= _MINUTES_A_DAY or closes > _MINUTES_A_DAY:
            raise ValueError(f'expected hours such as "09:00-12:30,13:30-17:00", found {text!r}')
        shifts.append((opens, closes if closes > opens else closes + _MINUTES_A_DAY))
    return sorted(shifts)


def holiday_dates(entries: Sequence[str], years: range) -> set[date]:
    dates: set[date] = set()
    for entry in entries:
        if entry[:1].isdigit():
            dates.add(date.fromisoformat(entry))
        else:
            import holidays  # slow to import, and most processes have no calendar

            country, _, region = entry.upper().partition("-")
            dates.update(holidays.country_holidays(country, subdiv=region or None, years=years))
    return dates


def check_holidays(entries: Sequence[str]) -> None:
    for entry in entries:
        try:
            holiday_dates([entry], range(0))
        except (NotImplementedError, ValueError):
            raise ValueError(
                f'expected holidays such as "IT", "DE-BY" or "2024-12-24", found {entry!r}'
            ) from None
