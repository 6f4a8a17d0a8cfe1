"""Instants and durations. Inside Casecast both are whole milliseconds, instants counted from 1970 in UTC."""

import re
from datetime import UTC, datetime, timedelta

SECOND = 1_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
NO_TIME = -(2**62)  # before every instant; stands for "none" in columns and in a clock that has not ticked

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": SECOND}
_DURATION = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([smhd])\s*", re.IGNORECASE)
LONGEST_DURATION = 36_500 * DAY


def to_millis(moment: datetime) -> int:
    return round(moment.timestamp() * SECOND)


def to_datetime(millis: int) -> datetime:
    return _EPOCH + millis * _MILLISECOND


def rfc3339(millis: int) -> str:
    precision = "milliseconds" if millis % SECOND else "seconds"
    return to_datetime(millis).isoformat(timespec=precision).replace("+00:00", "Z")


# Times outside these years are placeholders or mistakes, never work.
EARLIEST = to_millis(datetime(1900, 1, 1, tzinfo=UTC))
LATEST = to_millis(datetime(2200, 1, 1, tzinfo=UTC))


def parse_duration(text: object) -> int:
    match = _DURATION.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise ValueError('expected a number and one of s, m, h, d, such as "5d"')
    millis = float(match[1]) * _UNITS[match[2].lower()]
    if millis > LONGEST_DURATION:
        raise ValueError("expected at most 100 years")
    return round(millis)


def format_duration(millis: int) -> str:
    for unit, size in _UNITS.items():
        if millis % size == 0:
            return f"{millis // size}{unit}"
    return f"{millis / SECOND:.3f}s"
