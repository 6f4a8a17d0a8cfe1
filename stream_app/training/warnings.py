"""How good the warnings before a deadline were."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.predictors import Floats
from stream_app.process.times import NO_TIME


class WarningScore(NamedTuple):
    warned: int
    late: int
    caught: int
    precision: float
    """The share of warned cases that were late; 0 if none was warned."""
    warning: float
    """From the first warning to the deadline, as a share of the case's whole time to it. The mean is over all
    late cases, with a missed one as 0."""


def score_warnings(first_warning: NDArray[np.int64], cases: NDArray[np.void]) -> WarningScore:
    """For rows of `Examples.cases`, with `NO_TIME` for a case that was never warned.

    Cases whose lateness is unknown are left out.
    """
    late, deadline = cases["late"] == 1, cases["deadline"]
    warned = (first_warning != NO_TIME) & (first_warning < deadline) & (cases["late"] >= 0)
    caught = warned & late
    shares: Floats = (deadline - first_warning)[caught] / np.maximum(deadline - cases["started"], 1)[caught]
    counts = int(warned.sum()), int(late.sum()), int(caught.sum())
    return WarningScore(
        *counts, counts[2] / max(1, counts[0]), float(shares.clip(0, 1).sum()) / max(1, counts[1])
    )


def first_warnings(
    at_risk: NDArray[np.bool_], as_of: NDArray[np.int64], case: NDArray[np.int32], cases: int
) -> NDArray[np.int64]:
    """When each case was first at risk, from moments that are grouped by case and in time order."""
    rows = np.flatnonzero(at_risk)
    rows = rows[np.diff(case[rows], prepend=-1) != 0]
    times = np.full(cases, NO_TIME)
    times[case[rows]] = as_of[rows]
    return times
