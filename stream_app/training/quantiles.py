"""Quantiles of values that do not all count the same."""

import numpy as np
from numpy.typing import ArrayLike

from stream_app.forecast.predictors import Floats


def weighted_quantiles(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    order = values.argsort()
    return quantiles_of_sorted(values[order], weights[order], levels)


def quantiles_of_sorted(values: Floats, weights: Floats, levels: ArrayLike) -> Floats:
    reached = weights.cumsum()
    return np.asarray(np.interp(np.multiply(levels, reached[-1]), reached - weights / 2, values))
