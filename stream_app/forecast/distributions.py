"""Tables of quantiles, read on condition that a value is known to pass some floor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import LEVELS, Floats

STEPS = 64
GRID = np.linspace(0, 1, STEPS + 1)
_LEVELS = np.array(LEVELS)
_LEAST_MASS = 1e-3
_LEAST_SHARE_OF_IDLE = np.array([0.0, 0.02, 0.2])


def beyond_experience(remaining: Floats, idle: Floats) -> Floats:
    """A case that has outlasted all the others is not about to end just because they did."""
    raised: Floats = np.maximum(remaining, idle[:, None] * _LEAST_SHARE_OF_IDLE)
    return raised


@dataclass(frozen=True, eq=False)
class Distributions(Part):
    table: NDArray[np.float32]
    """A row for each group, with its quantiles at `GRID`."""

    def below(self, group: NDArray[Any], value: Floats) -> Floats:
        """The share of the group that is less than `value`."""
        step = np.zeros(len(value), dtype=np.intp)
        stride = STEPS
        while stride := stride // 2:
            step += stride * (self.table[group, step + stride] < value)
        low, high = self.table[group, step], self.table[group, step + 1]
        share: Floats = (step + ((value - low) / np.maximum(high - low, 1e-9)).clip(0, 1)) / STEPS
        return share

    def range_above(self, group: NDArray[Any], floor: Floats) -> Floats:
        """The `LEVELS` of the values from `floor` up."""
        passed = self.below(group, floor)[:, None]
        place = (passed + (1 - passed) * _LEVELS) * STEPS
        step = np.minimum(place.astype(np.intp), STEPS - 1)
        low, high = self.table[group[:, None], step], self.table[group[:, None], step + 1]
        quantiles: Floats = low + (place - step) * (high - low)
        return quantiles

    def chance_above(self, group: NDArray[Any], floor: Floats, limit: Floats) -> Floats:
        """The share of the values from `floor` up that pass `limit`. A half, beyond all that were seen."""
        passed = self.below(group, floor)
        return (1 - self.below(group, limit) + _LEAST_MASS * passed) / (1 - passed + 2 * _LEAST_MASS)
