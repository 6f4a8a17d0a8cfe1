"""`boosted` and `auto`: each state's own figures, corrected by trees that all states share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Binning, Bins, Table
from stream_app.forecast.clock import idle_seconds
from stream_app.forecast.features import AT, Features
from stream_app.forecast.moments import Moments
from stream_app.forecast.odds import logistic
from stream_app.forecast.predictors import Floats, OutcomePredictor, TimePredictor
from stream_app.forecast.trees import Forest
from stream_app.forecast.waits import LOW, Waits

_LOW, _MIDDLE, _HIGH, _RISK = AT["base_low"], AT["base_middle"], AT["base_high"], AT["base_risk"]
_LOG_ODDS_AT_P90 = np.float32(np.log(9))
_SUREST_BASE = np.float32(4)


def table_of(moments: Moments, features: Features, waits: Waits) -> Table:
    """The features, with what `waits` expects: the square roots of its range, and its odds of a breach."""
    table = moments.derived(features)
    table[_LOW:_RISK] = waits.outlook(moments)[LOW:]
    low, middle, high = np.sqrt(table[_LOW : _HIGH + 1], out=table[_LOW : _HIGH + 1])
    lack = middle - np.sqrt(table[AT["slack"]])
    log_odds = _LOG_ODDS_AT_P90 * lack / (np.where(lack > 0, middle - low, high - middle) + 1)
    table[_RISK] = np.minimum(np.maximum(log_odds, -_SUREST_BASE), _SUREST_BASE)
    return table


@dataclass(frozen=True, eq=False)
class Boosted(TimePredictor):
    """Times are corrected as square roots, so that quick and slow states can share a tree."""

    features: Features
    waits: Waits
    binning: Binning
    times: Forest
    heads: NDArray[np.float32]
    """A last correction, by level and head."""
    widths: Floats
    """What makes the range cover 80% of held-out cases: a factor at an event, and one for a silent case."""
    lateness: Forest
    base_trust: float
    """The weight of the states' own log odds of a breach."""
    bias: float

    def remaining(self, moments: Moments) -> Floats:
        roots = self.roots(moments)
        width = self.widths[(moments.derived(idle_seconds) > 0).view(np.uint8)]
        widened = np.maximum(roots[1] + width * (roots - roots[1]), 0)
        seconds: Floats = (widened * widened).T
        return seconds

    def roots(self, moments: Moments) -> NDArray[np.float32]:
        """By level and moment, before calibration."""
        table, bins = moments.derived(self._inputs)
        return table[_LOW : _HIGH + 1] + self.times.scores(bins) + self.heads[:, moments["head"]]

    def breach(self, moments: Moments) -> Floats:
        table, bins = moments.derived(self._inputs)
        return logistic(self.base_trust * table[_RISK] + self.lateness.scores(bins)[0] + self.bias)

    def _inputs(self, moments: Moments) -> tuple[Table, Bins]:
        table = table_of(moments, self.features, self.waits)
        # The table is shared with other predictors, which may write their own expectations in it.
        return table[: _RISK + 1].copy(), self.binning.bins(table)


@dataclass(frozen=True, eq=False)
class BoostedOutcomes(OutcomePredictor):
    """Each class against the rest. Of two classes, only the second has trees."""

    features: Features
    binning: Binning
    forest: Forest
    heads: NDArray[np.float32]
    """Log odds before the trees, by output and head."""

    def probabilities(self, moments: Moments) -> Floats:
        bins = self.binning.bins(moments.derived(self.features))
        chances = logistic(self.heads[:, moments["head"]] + self.forest.scores(bins))
        if len(chances) == 1 and len(moments.vocabulary.classes) == 2:
            return np.concatenate([1 - chances, chances]).T
        shares: Floats = (chances / sum(chances)).T
        return shares
