"""Fitting `Waits`. Events are enough: a case was silent at every moment between two of them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.predictors import LEVELS, Floats
from stream_app.forecast.waits import Waits
from stream_app.training.examples import Examples
from stream_app.training.material import silences
from stream_app.training.quantiles import quantiles_of_sorted, weighted_quantiles

_GAP_LEVELS = (0, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.86, 0.9, 0.94, 0.97, 0.99, 0.997)
_FEWEST_STILL_SILENT = 12


def fit_waits(events: Examples, members: Iterable[NDArray[np.intp]], case_weights: Floats) -> Waits:
    """`members` are each head's events. Cases of weight 0 are left out."""
    remaining, gaps, weights = events.remaining, silences(events), case_weights[events.case]
    knots: list[list[list[float]]] = []
    for rows in members:
        rows = rows[weights[rows] > 0]
        rows = rows[remaining[rows].argsort()]
        knots.append(_knots(remaining[rows], gaps[rows], weights[rows]) if len(rows) else knots[0])
    return Waits(np.array(knots, dtype=np.float32))


def _knots(remaining: Floats, gaps: Floats, weights: Floats) -> list[list[float]]:
    knots, total = [[0.0, *quantiles_of_sorted(remaining, weights, LEVELS), 0.0]], weights.sum()
    for idle in weighted_quantiles(gaps, weights, _GAP_LEVELS):
        silent = gaps > idle
        remaining, gaps, weights = remaining[silent], gaps[silent], weights[silent]
        if len(gaps) >= _FEWEST_STILL_SILENT:
            knots.append(
                [idle, *quantiles_of_sorted(remaining - idle, weights, LEVELS), 1 - weights.sum() / total]
            )
        else:
            knots.append(knots[-1])
    return knots
