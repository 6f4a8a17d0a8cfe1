"""A calendar's days, hours and holidays, and the shifts that they make."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from stream_app.process.times import EARLIEST, LATEST, to_datetime, to_millis

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_WEEKDAY_NUMBERS = {name[:length]: n for n, name in enumerate(_WEEKDAYS) for length in (3, None)}
_SHIFT = re.compile(r"\s*(\d{1,2}):([0-5]\d)\s*-\s*(\d{1,2}):([0-5]\d)\s*")
_MINUTES_A_DAY = 24 * 60


def working_periods(days: str, hours: str, holidays: Sequence[str], zone: ZoneInfo) -> list[tuple[int, int]]:
    """When each shift opens and closes, from the earliest time to the latest.

    Shifts go by the local wall clock, so one that spans a clock change is an hour longer or shorter.
    """
    first, last = to_datetime(EARLIEST).date(), to_datetime(LATEST).date()
    weekdays, closed = parse_days(days), holiday_dates(holidays, range(first.year, last.year))
    shifts = [(timedelta(minutes=opens), timedelta(minutes=closes)) for opens, closes in parse_hours(hours)]
    periods, previous_close = [], EARLIEST
    for day in map(date.fromordinal, range(first.toordinal(), last.toordinal())):
        if day.weekday() in weekdays and day not in closed:
            midnight = datetime.combine(day, time(), zone)
            for start, end in shifts:
                # A wall time that the clock change skipped can land after the next one.
                opens, closes = max(to_millis(midnight + start), previous_close), to_millis(midnight + end)
                if closes > opens:
                    periods.append((opens, closes))
                    previous_close = closes
    return periods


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
