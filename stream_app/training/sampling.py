"""Which examples trees learn from, and how much each counts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Bins
from stream_app.forecast.moments import EVENT
from stream_app.forecast.predictors import Floats
from stream_app.training.examples import Examples
from stream_app.training.trees import Rows

SILENT_SHARE = 0.4
"""The most that silent moments count for together, however many timers a process has."""
_ROWS_PER_CASE = 8  # a case's moments say much the same
_FEWEST_ROWS, _MOST_ROWS = 20_000, 80_000
_LEAST_WEIGHT = 1e-3  # a state that has not been seen lately still has its old cases


class Sample(NamedTuple):
    examples: Examples
    weights: Floats

    def rows(self, bins: Bins, target: NDArray[Any], start: NDArray[Any]) -> Rows:
        return Rows(bins, target, self.weights, start.astype(float), len(np.unique(self.examples.case)))


def recency(included: NDArray[np.bool_], half_life: float | None) -> Floats:
    """Each case's weight. It halves with every `half_life`, a share of the included cases, of age."""
    age = 1 - included.cumsum() / max(1, included.sum())
    return included * (0.5 ** (age / half_life) + _LEAST_WEIGHT if half_life else 1.0)


def draw(examples: Examples, case_weights: Floats, seed: int, silent_share: float = SILENT_SHARE) -> Sample:
    """Heavy rows are all kept. Light ones are thinned out, and those that stay stand for the others."""
    weights = case_weights[examples.case]
    silent = examples.moments["trigger"] != EVENT
    if weights[silent].any() and weights[~silent].any():
        weights[silent] *= min(
            1, silent_share / (1 - silent_share) * weights[~silent].sum() / weights[silent].sum()
        )
    chance = (weights > 0).astype(float)
    wanted = np.clip(_ROWS_PER_CASE * np.count_nonzero(case_weights), _FEWEST_ROWS, _MOST_ROWS)
    if chance.sum() > wanted:
        chance = weights * wanted / weights.sum()
        for _ in range(4):
            chance = np.minimum(1, chance * wanted / np.minimum(1, chance).sum())
    kept = np.random.default_rng(seed).random(len(chance)) < chance
    return Sample(examples.take(kept), weights[kept] / chance[kept])
