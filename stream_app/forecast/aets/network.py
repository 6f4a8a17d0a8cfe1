"""A trained AETS: the encoder and the frozen first layer, which all states share, then each state's own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.aets.encoding import Encoding, squashed
from stream_app.forecast.compiled import compiled
from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats, PointPredictor

Matrix = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Layer(Part):
    weights: Matrix
    """Inputs by outputs; in a state's own layer, one such matrix for each head."""
    bias: Matrix


@dataclass(frozen=True, eq=False)
class Aets(PointPredictor):
    """Every layer but the last ends in tanh: export folds linear layers together and rewrites sigmoids."""

    encoding: Encoding
    inputs: NDArray[np.int16]
    """For each place of the one-hot blocks, its row in the first layer. The bag has the last rows."""
    shared: tuple[Layer, ...]
    hidden: Layer
    output: Layer
    """In seconds."""

    def point(self, moments: Moments) -> Floats:
        signal = np.tanh(self._first(moments))
        for layer in self.shared[1:]:
            signal = np.tanh(_times(signal, layer.weights) + layer.bias)
        heads = moments["head"]
        signal = np.tanh(_of_heads(signal, self.hidden, heads))
        return _of_heads(signal, self.output, heads)[:, 0].astype(np.float64)

    def _first(self, moments: Moments) -> Matrix:
        """A one-hot block times a matrix is one of its rows."""
        hot, bag, _ = self.encoding.encode(moments)
        weights = self.shared[0].weights
        total = np.tile(self.shared[0].bias, (len(moments), 1))
        _add_rows(weights, self.inputs.take(hot), total)
        if bag.shape[1]:
            total += _times(squashed(bag), weights[-bag.shape[1] :])
        return total


@compiled("void(f4[:,::1], i2[:,::1], f4[:,::1])")
def _add_rows(weights, blocks, total):  # type: ignore[no-untyped-def]
    """Four blocks at a time, which quarters the writes. Row 0 is zeros, and fills up the last four."""
    count = len(blocks)
    for moment in range(len(total)):
        for block in range(0, count, 4):
            first = np.uint16(blocks[block, moment])
            second = np.uint16(blocks[block + 1, moment] if block + 1 < count else 0)
            third = np.uint16(blocks[block + 2, moment] if block + 2 < count else 0)
            fourth = np.uint16(blocks[block + 3, moment] if block + 3 < count else 0)
            for unit in range(total.shape[1]):
                pair = weights[first, unit] + weights[second, unit]
                total[moment, unit] += pair + weights[third, unit] + weights[fourth, unit]


def _of_heads(signal: Matrix, layer: Layer, heads: NDArray[np.int32]) -> Matrix:
    return _times(signal, layer.weights.take(heads, axis=0)) + layer.bias.take(heads, axis=0)


def _times(signal: Matrix, weights: Matrix) -> Matrix:
    """A product for each row: one for the whole batch would round differently as its size changed."""
    products: Matrix = np.ascontiguousarray(signal)[:, None, :] @ weights
    return products[:, 0]
