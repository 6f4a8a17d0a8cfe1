"""Probabilities and their log odds."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.predictors import Floats

_SUREST = 1e-6


def logistic(log_odds: NDArray[Any]) -> Floats:
    probability: Floats = 1 / (1 + np.exp(np.minimum(-log_odds, 50), dtype=np.float64))
    return probability


def logit(probability: NDArray[Any]) -> Floats:
    bounded = probability.clip(_SUREST, 1 - _SUREST)
    log_odds: Floats = np.log(bounded / (1 - bounded), dtype=np.float64)
    return log_odds
