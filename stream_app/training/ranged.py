"""Measuring a point predictor's errors, to give it a range."""

import numpy as np

from stream_app.forecast.distributions import GRID, Distributions
from stream_app.forecast.predictors import PointPredictor
from stream_app.forecast.ranged import Ranged
from stream_app.training.examples import Examples

_MOST_GROUPS = 12
_EVENTS_PER_GROUP = 200
_OFFSET_SHARE = 0.1


def with_range(predictor: PointPredictor, held_out_events: Examples) -> Ranged:
    truth = held_out_events.remaining
    point = np.maximum(predictor.point(held_out_events.moments), 0, dtype=np.float64)
    offset = max(1.0, _OFFSET_SHARE * float(truth.mean()))
    levels = np.linspace(0, 1, min(_MOST_GROUPS, len(point) // _EVENTS_PER_GROUP) + 1)[1:-1]
    edges = np.unique(np.quantile(point, levels, method="lower"))
    edges = edges[edges < point.max()]
    ratios, group = truth / (point + offset), edges.searchsorted(point)
    table = [np.quantile(ratios[group == number], GRID) for number in range(len(edges) + 1)]
    return Ranged(predictor, edges, offset, Distributions(np.array(table, dtype=np.float32)))
