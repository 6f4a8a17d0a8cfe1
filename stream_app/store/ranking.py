"""The worklist's order as one number for each open case, so that a sorted set can keep it.

Lower ranks come first: cases at risk, then those on track, then the breached ones. Within each, the highest
risk in whole percent leads, and then the earliest deadline (without one, the earliest start).
Ranks are stored, so a change here needs a new `CASE_FORMAT`.
"""

from stream_app.process.case import Case, Standing
from stream_app.process.times import EARLIEST, MINUTE

_PERCENT = 2**29  # more minutes than lie between the earliest time and the latest deadline
_BAND = 128 * _PERCENT
_FIRST: dict[Standing, int] = {"at_risk": 0, "on_track": _BAND, "breached": 2 * _BAND}


def rank(case: Case) -> int | None:
    """None for a closed case, which is on no list."""
    outlook = case.outlook
    if outlook is None or outlook.standing == "closed":
        return None
    minute = ((outlook.deadline or case.started) - EARLIEST) // MINUTE
    return _FIRST[outlook.standing] + (100 - int(100 * outlook.risk + 0.5)) * _PERCENT + minute


def ranks_of(*standings: Standing) -> range:
    """The ranks of neighbouring standings, given in order."""
    return range(_FIRST[standings[0]], _FIRST[standings[-1]] + _BAND)
