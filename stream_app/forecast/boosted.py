"""`boosted` and `auto`: each state's own figures, corrected by trees that all states share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Binning, Bins, Table
from stream_app.forecast.clock import idle_seconds
from stream_app.forecast.features import AT, Features
from stream_app.forecast.moments import Moments
from stream_app.forecast.odds import logistic
from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats, OutcomePredictor, TimePredictor
from stream_app.forecast.trees import Forest
from stream_app.forecast.waits import LOW, Waits

_LOW, _HIGH, _RISK = AT["base_low"], AT["base_high"], AT["base_risk"]
_LOG_ODDS_AT_P90 = np.float32(np.log(9))
_SUREST_BASE = np.float32(4)
_LEAST_SHARE_LEFT = np.float32(0.03)


def table_of(moments: Moments, features: Features, waits: Waits) -> Table:
    """The features, with what `waits` expects: the square roots of its range, and its odds of a breach."""
    table = moments.derived(features)
    table[_LOW:_RISK] = waits.outlook(moments)[LOW:]
    low, middle, high = np.sqrt(table[_LOW : _HIGH + 1], out=table[_LOW : _HIGH + 1])
    lack = middle - np.sqrt(table[AT["slack"]])
    log_odds = _LOG_ODDS_AT_P90 * lack / (np.where(lack > 0, middle - low, high - middle) + 1)
    table[_RISK] = np.minimum(np.maximum(log_odds, -_SUREST_BASE), _SUREST_BASE)
    return table


def urgency(table: Table) -> NDArray[np.float32]:
    """Grows as the time runs out. On its own, it is what the 80% rule knows."""
    growing: NDArray[np.float32] = -np.log(np.maximum(1 - table[AT["share_used"]], _LEAST_SHARE_LEFT))
    return growing


@dataclass(frozen=True, eq=False)
class Lateness(Part):
    """The log odds of a breach: trees, on top of the state's own odds and the clock."""

    forest: Forest
    state_weight: float
    urgency_weight: float = 0.0
    bias: float = 0.0

    def log_odds(self, table: Table, bins: Bins) -> NDArray[np.float32]:
        start = self.state_weight * table[_RISK] + self.urgency_weight * urgency(table) + self.bias
        log_odds: NDArray[np.float32] = start + self.forest.scores(bins)[0]
        return log_odds


@dataclass(frozen=True, eq=False)
class Boosted(TimePredictor):
    """Times are corrected as square roots, so that quick and slow states can share a tree."""

    features: Features
    waits: Waits
    binning: Binning
    times: Forest
    widths: Floats
    """What makes the range cover 80% of held-out cases: a factor at an event, and one for a silent case."""
    lateness: Lateness

    def remaining(self, moments: Moments) -> Floats:
        roots = self.roots(moments)
        width = self.widths[(moments.derived(idle_seconds) > 0).view(np.uint8)]
        widened = np.maximum(roots[1] + width * (roots - roots[1]), 0)
        seconds: Floats = (widened * widened).T
        return seconds

    def roots(self, moments: Moments) -> NDArray[np.float32]:
        """By level and moment, before calibration."""
        table, bins = moments.derived(self._inputs)
        return table[_LOW : _HIGH + 1] + self.times.scores(bins)

    def breach(self, moments: Moments) -> Floats:
        return logistic(self.lateness.log_odds(*moments.derived(self._inputs)))

    def _inputs(self, moments: Moments) -> tuple[Table, Bins]:
        table = table_of(moments, self.features, self.waits)
        # The table is shared with other predictors, which may write their own expectations in it.
        return table[: AT["share_used"] + 1].copy(), self.binning.bins(table)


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
