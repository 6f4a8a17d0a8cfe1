"""Wall-clock time in the process's zone, for whole columns of instants."""

from bisect import bisect_left
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from stream_app.process.times import DAY, LATEST, SECOND

_WEEK_SECONDS = 7 * DAY // SECOND  # no zone changes its offset and back within a week


def local_millis(instants: NDArray[np.int64], timezone: str) -> NDArray[np.int64]:
    """Milliseconds since 1970 on the zone's wall clock."""
    changes, offsets = _offset_changes(timezone)
    return instants + offsets[changes.searchsorted(instants, side="right")]


@cache
def _offset_changes(timezone: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    zone = ZoneInfo(timezone)

    def offset(second: int) -> int:
        return (datetime.fromtimestamp(second, zone).utcoffset() or timedelta()) // timedelta(milliseconds=1)

    changes, offsets = [], [offset(0)]
    for week in range(0, LATEST // SECOND, _WEEK_SECONDS):
        if offset(week + _WEEK_SECONDS) != offsets[-1]:
            seconds = range(week, week + _WEEK_SECONDS + 1)
            change = week + bisect_left(seconds, True, key=lambda second: offset(second) != offsets[-1])
            changes.append(change * SECOND)
            offsets.append(offset(change))
    return np.array(changes, dtype=np.int64), np.array(offsets, dtype=np.int64)
