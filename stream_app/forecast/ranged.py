"""A range and a breach probability for any point predictor, from its errors on held-out cases."""

from dataclasses import dataclass

import numpy as np

from stream_app.forecast.clock import idle_seconds, slack_seconds
from stream_app.forecast.distributions import Distributions, beyond_experience
from stream_app.forecast.moments import Moments
from stream_app.forecast.predictors import Floats, PointPredictor, TimePredictor


@dataclass(frozen=True, eq=False)
class Ranged(TimePredictor):
    """At an event the p50 is the predictor's own. For a silent case it follows from the errors too."""

    predictor: PointPredictor
    edges: Floats
    """Between the groups of predictions of about one size."""
    offset: float
    """Seconds added to a prediction, so that a tiny one does not make a huge ratio."""
    ratios: Distributions
    """Of the true time to the prediction plus `offset`, in each group."""

    def remaining(self, moments: Moments) -> Floats:
        point, idle = moments.derived(self._point), idle_seconds(moments)
        scale = point + self.offset
        ratios = self.ratios.range_above(self.edges.searchsorted(point), idle / scale)
        remaining = beyond_experience(ratios * scale[:, None] - idle[:, None], idle)
        remaining[:, 1] = np.where(idle > 0, remaining[:, 1], point)
        return remaining

    def breach(self, moments: Moments) -> Floats:
        point, idle = moments.derived(self._point), idle_seconds(moments)
        scale, limit = point + self.offset, idle + slack_seconds(moments)
        return self.ratios.chance_above(self.edges.searchsorted(point), idle / scale, limit / scale)

    def _point(self, moments: Moments) -> Floats:
        return np.maximum(self.predictor.point(moments), 0, dtype=np.float64)
