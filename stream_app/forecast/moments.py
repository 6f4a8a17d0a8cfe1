"""Moments: cases as they stood when scored, one row each. Every predictor reads these and nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.vocabulary import FIRST_CODE, Vocabulary
from stream_app.process.limits import MAX_HORIZON

# `trigger`: a probe is a look at a silent case outside its own timers.
EVENT, TIMER, PROBE = range(3)
# `phase` of the SLA clock
NO_SLA, RUNNING, PAUSED, STOPPED = range(4)
# `outcome`, when it is not a position in the vocabulary's classes
UNDECIDED, UNLISTED = -1, -2

TRAIL_EVENTS = 6
MAX_COUNT = 255

_SCALARS = {
    "key": "q",  # see CaseRow.key
    "as_of": "q",
    "started": "q",
    "last": "q",  # the latest event's time
    "closed_at": "q",  # NO_TIME while open
    "deadline": "q",  # NO_TIME without an SLA
    "allowed": "q",  # working time; 0 without an SLA
    "used": "q",
    "seq": "I",  # events so far
    "steps": "I",  # of which moved the case
    "head": "i",  # see StateIndex
    "outcome": "h",
    "running": "H",  # activities started and not completed
    "trigger": "B",
    "phase": "B",
    "overdue": "?",
}
_TRAIL = np.dtype([("time", "<i8"), ("key", "<u4"), ("worked", "<f4"), ("lifecycle", "u1")])
FIXED_PART = np.dtype(
    [
        *((name, f"<{code}") for name, code in _SCALARS.items()),
        ("trail", _TRAIL, (TRAIL_EVENTS,)),  # any events, newest first; zeros beyond the first
        ("path", "<u2", (MAX_HORIZON,)),  # codes of the activities that moved it, newest first
    ]
)
"""The columns that are the same under every model."""

T = TypeVar("T")


def row_type(vocabulary: Vocabulary) -> np.dtype[np.void]:
    return np.dtype(
        [
            *FIXED_PART.descr,
            ("counts", "u1", (FIRST_CODE + len(vocabulary.activities),)),  # of the path's activities, by code
            ("values", "=f4", (len(vocabulary.attributes),)),  # category codes, then numbers or NaN
        ]
    )


@dataclass(frozen=True)
class Moments:
    """`moments["as_of"]` is a column; `row_type` lists them. Times are in milliseconds."""

    rows: NDArray[np.void]
    vocabulary: Vocabulary
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.rows[column]

    def take(self, which: NDArray[Any] | slice) -> Self:
        # numpy would copy rows field by field, several times as slowly.
        taken = self.rows.view(f"V{self.rows.itemsize}")[which]
        return type(self)(taken.view(self.rows.dtype), self.vocabulary)

    def replacing(self, columns: Mapping[str, Any]) -> Self:
        rows = self.take(np.arange(len(self))).rows
        for name, column in columns.items():
            rows[name] = column
        return type(self)(rows, self.vocabulary)

    def derived(self, compute: Callable[[Self], T]) -> T:
        """`compute(self)`, worked out once however many predictors ask."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return cast(T, self._derived[compute])
