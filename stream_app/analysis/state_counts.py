"""How many states each abstraction and horizon would give.

Mining fifteen transition systems only to count their states would take minutes on a large log. Here each
activity is a random 64-bit number and a state is a sum of them, so equal states are equal sums.
"""

from typing import get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stream_app.analysis.steps import FOLLOWS_IN_CASE
from stream_app.process.definition import Abstraction, Horizon

HORIZONS: tuple[Horizon, ...] = (1, 2, 3, 5, "all")
Sums = NDArray[np.uint64]


class StateCounter:
    def __init__(self, steps: pl.DataFrame) -> None:
        """`steps` need hold only one case of each variant."""
        self._steps = steps.select("case", code=pl.col("activity").to_physical().hash())
        self._codes: Sums = self._steps["code"].to_numpy()
        rows = np.arange(steps.height)
        self._case_starts = np.maximum.accumulate(
            rows * ~steps.select(FOLLOWS_IN_CASE).to_series().to_numpy()
        )
        self._positions = rows - self._case_starts

    def table(self) -> dict[str, dict[str, int]]:
        return {
            abstraction: {str(horizon): self.count(abstraction, horizon) for horizon in HORIZONS}
            for abstraction in get_args(Abstraction)
        }

    def count(self, abstraction: Abstraction, horizon: Horizon) -> int:
        """With the initial state."""
        sums = self._whole(abstraction) if horizon == "all" else self._latest(abstraction, horizon)
        return 1 + pl.Series(sums).n_unique()

    def _whole(self, abstraction: Abstraction) -> Sums:
        terms = self._codes
        if abstraction == "sequence":
            terms = terms * _odd_numbers(self._positions)
        elif abstraction == "set":
            terms = (
                terms
                * self._steps.select(pl.struct("case", "code").is_first_distinct()).to_series().to_numpy()
            )
        totals: Sums = np.cumsum(terms)
        return totals - (totals - terms)[self._case_starts]

    def _latest(self, abstraction: Abstraction, horizon: int) -> Sums:
        sums = np.zeros_like(self._codes)
        for back, weight in enumerate(_odd_numbers(np.arange(horizon))):
            codes = np.roll(self._codes, back)
            counted = self._positions >= back
            if abstraction == "set":
                for nearer in range(back):
                    counted &= codes != np.roll(self._codes, nearer)
            sums += codes * counted * (weight if abstraction == "sequence" else np.uint64(1))
        return sums


def _odd_numbers(positions: NDArray[np.int64]) -> Sums:
    numbers: Sums = pl.Series(positions).hash(seed=1).to_numpy() | np.uint64(1)
    return numbers
