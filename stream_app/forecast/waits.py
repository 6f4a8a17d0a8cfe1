"""How long cases took from each state, given how long they had already been silent in it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.compiled.kernels import Float32Cube, FloatMatrix, UInt32s, kernel
from stream_app.forecast.clock import idle_seconds
from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats

IDLE, LOW, MIDDLE, HIGH, MOVED_ON = range(5)


@dataclass(frozen=True, eq=False)
class Waits(Part):
    knots: NDArray[np.float32]
    """By head and rising idle time: that time, the p10, p50 and p90 of the seconds that then remained, and
    the share of cases that had had another event by then."""

    def outlook(self, moments: Moments) -> Floats:
        """By the same five and moment. Beyond a head's last knot, that knot answers."""
        outlook = np.empty((MOVED_ON + 1, len(moments)))
        outlook[IDLE] = moments.derived(idle_seconds)
        _interpolate(self.knots, moments["head"].astype(np.uint32), outlook)
        return outlook


@kernel
def _interpolate(knots: Float32Cube, heads: UInt32s, outlook: FloatMatrix) -> None:
    for row in range(len(heads)):
        head, idle, knot = heads[row], outlook[IDLE, row], 0
        while knot + 2 < knots.shape[1] and knots[head, knot + 1, IDLE] < idle:
            knot += 1
        before = knots[head, knot, IDLE]
        share = min(1.0, (idle - before) / max(knots[head, knot + 1, IDLE] - before, 1e-3))
        for column in range(LOW, MOVED_ON + 1):
            low = knots[head, knot, column]
            outlook[column, row] = low + share * (knots[head, knot + 1, column] - low)
