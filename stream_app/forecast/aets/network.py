"""A trained AETS: the encoder and the frozen first layer, which all states share, then each state's own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.compiled.kernels import Float32Matrix, Int32s
from stream_app.forecast.aets.encoding import Encoding, squashed
from stream_app.forecast.aets.products import add_products, add_rows
from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats, PointPredictor

_ROWS_AT_ONCE = 512  # their signals then stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Layer(Part):
    weights: Float32Matrix
    """Inputs by outputs; in a state's own layer, one such matrix for each head."""
    bias: Float32Matrix

    def of(self, signal: Float32Matrix, heads: Int32s) -> Float32Matrix:
        """A shared layer has only head 0."""
        total = np.atleast_2d(self.bias).take(heads, axis=0)
        add_products(signal, self.weights if self.weights.ndim == 3 else self.weights[None], heads, total)
        return total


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
        (hot, bag, _), heads = self.encoding.encode(moments), moments["head"].copy()
        seconds = np.empty(len(moments))
        for start in range(0, len(moments), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            seconds[rows] = self._seconds(hot[:, rows], bag[rows], heads[rows])
        return seconds

    def _seconds(self, hot: NDArray[np.int32], bag: NDArray[np.uint8], heads: Int32s) -> Float32Matrix:
        (first, *others), alike = self.shared, np.zeros_like(heads)
        of_bag = Layer(first.weights[len(first.weights) - bag.shape[1] :], first.bias)
        signal = of_bag.of(squashed(bag), alike)
        add_rows(self.inputs.take(hot), first.weights, signal)
        for layer in others:
            signal = layer.of(np.tanh(signal), alike)
        for layer in (self.hidden, self.output):
            signal = layer.of(np.tanh(signal), heads)
        return signal[:, 0]
