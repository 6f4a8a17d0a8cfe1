"""Making ranges and probabilities true of held-out cases."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.boosted import Boosted
from stream_app.forecast.clock import idle_seconds
from stream_app.forecast.odds import logistic
from stream_app.forecast.predictors import LEVELS, Floats
from stream_app.training.quantiles import weighted_quantiles
from stream_app.training.sampling import Sample

_WIDTHS = (0.6, 3.0)
_PRIOR_CASES = 10.0
_LEAST_SLOPE = 0.1
_NEWTON_STEPS, _LONGEST_STEP = 30, 0.3


def range_widths(predictor: Boosted, held_out: Sample) -> Floats:
    """Conformal calibration: the factor that each true value needed, at the share that a range promises."""
    examples, weights = held_out
    low, middle, high = predictor.roots(examples.moments)
    error = np.sqrt(examples.remaining) - np.maximum(middle, 0)
    needed = np.abs(error) / np.maximum(np.where(error < 0, middle - low, high - middle), 1e-3)
    widths, silent = np.ones(2), idle_seconds(examples.moments) > 0
    for kind, rows in enumerate([~silent, silent]):
        if rows.any():
            widths[kind] = weighted_quantiles(needed[rows], weights[rows], LEVELS[-1] - LEVELS[0])
    return widths.clip(*_WIDTHS)


def calibrate(scores: Sequence[NDArray[Any]], happened: NDArray[Any], held_out: Sample) -> Floats:
    """Platt scaling: a weight for each score, then a shift.

    The first score is log odds. With few cases its weight stays near 1, and the others near 0.
    """
    inputs = np.column_stack([*scores, np.ones(len(happened))])
    weights = held_out.weights * len(np.unique(held_out.examples.case)) / max(held_out.weights.sum(), 1e-9)
    identity = np.eye(len(scores) + 1)
    line: Floats = identity[0].copy()
    for _ in range(_NEWTON_STEPS):
        chance = logistic(inputs @ line)
        gradient = inputs.T @ (weights * (chance - happened)) + _PRIOR_CASES * (line - identity[0])
        curvature = (inputs.T * weights * chance * (1 - chance)) @ inputs + _PRIOR_CASES * identity
        line -= np.linalg.solve(curvature, gradient).clip(-_LONGEST_STEP, _LONGEST_STEP)
    line[0] = max(_LEAST_SLOPE, line[0])
    return line
