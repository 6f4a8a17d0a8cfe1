"""Trace vectors for torch: kept sparse, and made dense one batch at a time."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from stream_app.forecast.aets.encoding import Encoded, Encoding, squashed
from stream_app.forecast.moments import Moments
from stream_app.forecast.state_index import StateIndex
from stream_app.process.times import HOUR

_MIN_OCCURRENCES = 10
_MOST_INPUTS = 512
_DROPOUT = 0.1


def learn_encoding(moments: Moments, states: StateIndex, timezone: str, events: int) -> Encoding:
    numbers = moments["values"][:, len(moments.vocabulary.categories) :]
    return Encoding(
        abstraction=states.abstraction,
        horizon=states.horizon,
        timezone=timezone,
        events=events,
        starts=bool(moments["trail"]["lifecycle"][:, 0].any()),
        longest=float((moments["last"] - moments["started"]).max(initial=HOUR)),
        ranges=tuple(_range(column[~np.isnan(column)]) for column in numbers.T),
    )


def _range(numbers: NDArray[np.float32]) -> tuple[float, float]:
    """Without the extremes, one of which would push all else into one bin."""
    low, high = np.quantile(numbers.astype(np.float64), [0.01, 0.99]) if len(numbers) else (0, 1)
    return float(low), float(high)


def choose_inputs(encoded: Encoded) -> NDArray[np.int16]:
    """Each place of the one-hot blocks gets an input from 1, or 0 if it is padding or too rare to learn."""
    occurrences = np.sum([np.bincount(block, minlength=encoded.padding[-1]) for block in encoded.hot], axis=0)
    occurrences[encoded.padding[:-1]] = 0
    commonest = np.argsort(-occurrences, kind="stable")[:_MOST_INPUTS]
    kept = commonest[occurrences[commonest] >= _MIN_OCCURRENCES]
    inputs = np.zeros(len(occurrences), np.int16)
    inputs[kept] = np.arange(1, len(kept) + 1)
    return inputs


class Vectors:
    """Reads like a dense matrix: input 0, which is always zero, then the one-hot inputs, then the bag."""

    def __init__(self, encoded: Encoded, inputs: NDArray[np.int16]) -> None:
        self._hot = np.ascontiguousarray(inputs[encoded.hot].T)
        self._bag = np.ascontiguousarray(encoded.bag)
        self._hot_width = int(inputs.max()) + 1
        self.shape = (len(self._hot), self._hot_width + self._bag.shape[1])

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Tensor) -> Tensor:
        return self.thinned(rows, 0)

    def thinned(self, rows: Tensor, dropout: float = _DROPOUT) -> Tensor:
        """With some blocks blanked at random, or a network would learn cases by heart from their dates."""
        which = rows.numpy()
        dense = torch.zeros(len(rows), self.shape[1])
        hot = torch.from_numpy(self._hot[which]).long()
        if dropout:
            hot *= torch.rand(hot.shape) > dropout
        dense.scatter_(1, hot, 1 / (1 - dropout))
        dense[:, 0] = 0
        dense[:, self._hot_width :] = torch.from_numpy(squashed(self._bag[which]))
        return dense
