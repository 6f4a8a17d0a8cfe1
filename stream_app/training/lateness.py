"""Fitting the probability of a breach.

Late cases are few, and they come in spells. So each of five periods is forecast by a model of the other four,
and those forecasts calibrate the final model and set its threshold.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from stream_app.forecast.binning import Binning
from stream_app.forecast.boosted import Lateness, urgency
from stream_app.forecast.features import AT
from stream_app.forecast.odds import logistic
from stream_app.forecast.predictors import Floats
from stream_app.forecast.waits import Waits
from stream_app.training.boosting import ODDS, scaled, side_by_side
from stream_app.training.calibration import calibrate
from stream_app.training.examples import Examples
from stream_app.training.groundwork import Groundwork, Memory
from stream_app.training.material import savable
from stream_app.training.sampling import Sample, draw, recency
from stream_app.training.trees import Tree, forest_of, grow

UNTRAINED = Lateness(forest_of([[]]), state_weight=1.0)

_PERIODS = 5
_ROUNDS = 70
_SETTINGS = {**ODDS, "num_leaves": 16, "learning_rate": 0.07}
_STATE_WEIGHT = 0.5
_SILENT_SHARE = 0.7
_CALIBRATION_HALF_LIFE = 0.3
# An alert fires at a case's highest forecast, so trees that may go up and down at will raise false ones.
_DIRECTIONS = {AT["share_used"]: 1, AT["base_risk"]: 1, AT["elapsed"]: 1, AT["slack"]: -1}


class _Rehearsal(NamedTuple):
    waits: Waits
    binning: Binning
    lateness: Lateness


class LatenessFitting:
    def __init__(self, groundwork: Groundwork, memory: Memory) -> None:
        self._groundwork, self._memory, self._material = groundwork, memory, groundwork.material
        self._examples = savable(self._material.examples)
        self._known = np.bincount(self._examples.case, minlength=len(self._material.taught)) > 0
        self._period = np.maximum(self._known.cumsum() - 1, 0) * _PERIODS // max(1, self._known.sum())
        self._rehearsals: list[_Rehearsal] = []
        self._line = np.array([1.0, 0.0, 0.0])

    @property
    def possible(self) -> bool:
        """Whether there is an SLA, and a deadline that has passed for a case in each period."""
        return bool(self._known.sum() >= _PERIODS)

    def fit(self, waits: Waits, binning: Binning) -> Lateness:
        self._rehearsals = side_by_side(partial(self._rehearse, period) for period in range(_PERIODS))
        held_out = self._sample(recency(self._known, _CALIBRATION_HALF_LIFE))
        self._line = calibrate(self._scores(held_out.examples), held_out.examples.of_case("late"), held_out)
        slope, urgency_weight, bias = self._line.tolist()
        trees = self._grow(self._sample(self._memory.weights(self._known)), waits, binning)
        return Lateness(forest_of([scaled(trees, slope)]), slope * _STATE_WEIGHT, urgency_weight, bias)

    def rehearsed(self, examples: Examples) -> Floats:
        """After `fit`: each moment's probability, from the model that did not learn from its period."""
        return logistic(self._line[:-1] @ self._scores(examples) + self._line[-1])

    def _rehearse(self, period: int) -> _Rehearsal:
        groundwork, others = self._groundwork, self._period != period
        waits = groundwork.waits(self._material.taught & others, self._memory)
        sample = self._sample(self._memory.weights(self._known & others))
        binning = groundwork.binning(groundwork.table(sample.examples, waits), sample.examples)
        trees = self._grow(sample, waits, binning)
        return _Rehearsal(waits, binning, Lateness(forest_of([trees]), _STATE_WEIGHT))

    def _scores(self, examples: Examples) -> list[Floats]:
        scores = np.zeros((2, len(examples)))
        for period, (waits, binning, lateness) in enumerate(self._rehearsals):
            rows = self._period[examples.case] == period
            table = self._groundwork.table(examples.take(rows), waits)
            scores[:, rows] = lateness.log_odds(table, binning.bins(table)), urgency(table)
        return list(scores)

    def _sample(self, case_weights: Floats) -> Sample:
        return draw(self._examples, case_weights, self._material.seed, _SILENT_SHARE)

    def _grow(self, sample: Sample, waits: Waits, binning: Binning) -> list[Tree]:
        examples = sample.examples
        table = self._groundwork.table(examples, waits)
        rows = sample.rows(
            binning.bins(table), examples.of_case("late"), _STATE_WEIGHT * table[AT["base_risk"]]
        )
        directions = [_DIRECTIONS.get(feature, 0) for feature in binning.columns[:, 0].tolist()]
        return grow(
            rows, _ROUNDS, {**_SETTINGS, "monotone_constraints": directions, "seed": self._material.seed}
        )
