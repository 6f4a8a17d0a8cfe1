"""The worklist's order as one number for each open case, so that a sorted set can keep it.

Lower ranks come first: cases at risk, then those on track, then the breached ones. Within each, the highest
risk in whole percent leads, and then the earliest deadline (without one, the earliest start).
Ranks are stored, so a change here needs a new `CASE_FORMAT`.
"""

from typing import Any

import numpy as np

from stream_app.cases.layout import PARTS
from stream_app.compiled.rows import Table
from stream_app.engine.changes import Changed
from stream_app.process.case import STANDINGS, Case, Standing
from stream_app.process.times import EARLIEST, MINUTE

_PERCENT = 2**29  # more minutes than lie between the earliest time and the latest deadline
_BAND = 128 * _PERCENT
_FIRST: dict[Standing, int] = {"closed": -_BAND, "at_risk": 0, "on_track": _BAND, "breached": 2 * _BAND}
_FIRST_BY_CODE = np.array([_FIRST[standing] for standing in STANDINGS])


def rank(case: Case) -> int:
    """Negative for a closed case, which is on no list."""
    outlook = case.outlook
    urgency = case.started if outlook.deadline is None else outlook.deadline
    return int(_rank(_FIRST[outlook.standing], round(outlook.risk * PARTS), urgency))


def new_ranks(changed: Table[Changed]) -> list[int]:
    return list(_rank(_FIRST_BY_CODE[changed["standing"]], changed["risk"], changed["urgency"]).tolist())


def ranks_of(*standings: Standing) -> range:
    """The ranks of neighbouring standings, given in order."""
    return range(_FIRST[standings[0]], _FIRST[standings[-1]] + _BAND)


def _rank(first: Any, risk: Any, urgency: Any) -> Any:
    """Of numbers, or of columns."""
    percent = (100 * risk + PARTS // 2) // PARTS
    return first + (100 - percent) * _PERCENT + (urgency - EARLIEST) // MINUTE
