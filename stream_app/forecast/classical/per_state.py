"""A regressor or a classifier for each state, on a case's attributes and its elapsed time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.classical.estimators import Estimator
from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats, OutcomePredictor, PointPredictor

_MOST_DEVIATIONS = 20
_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True, eq=False)
class Columns(Part):
    """Standardised numbers, a missing one being the mean, then one-hot categories."""

    means: Floats
    deviations: Floats
    places: tuple[NDArray[np.int16], ...]
    """For each categorical attribute, the column of each code. Rare values share columns."""

    def of(self, moments: Moments) -> Floats:
        width = int(self.places[-1].max()) + 1 if self.places else len(self.means)
        features = np.zeros((len(moments), width), np.float32)  # scikit-learn's trees split 32-bit values
        standard = np.nan_to_num((numbers_of(moments) - self.means) / self.deviations)
        features[:, : len(self.means)] = standard.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        for codes, places in zip(moments["values"].T, self.places, strict=False):
            features[np.arange(len(moments)), places[codes.astype(np.intp)]] = 1
        return features.astype(np.float64)


def numbers_of(moments: Moments) -> Floats:
    numbers = moments["values"][:, len(moments.vocabulary.categories) :]
    return np.column_stack([moments["last"] - moments["started"], numbers]).astype(np.float64)


@dataclass(frozen=True, eq=False)
class PerState(Part):
    columns: Columns
    estimators: tuple[Estimator, ...]
    serving: NDArray[np.int32]
    """For each head, its place in `estimators`: its own, or that of the state it falls back to."""
    scales: Floats
    """For each estimator and output: seconds, or what undoes the resampling of a class."""

    def outputs(self, moments: Moments) -> Floats:
        serving = self.serving[moments["head"]]
        outputs: Floats = self.scales[serving]
        for place in np.unique(serving):
            served = np.flatnonzero(serving == place)
            for rows in np.split(served, range(_ROWS_AT_ONCE, len(served), _ROWS_AT_ONCE)):
                outputs[rows] *= self.estimators[place].predict(self.columns.of(moments.take(rows)))
        return outputs


class StateRegressors(PerState, PointPredictor):
    def point(self, moments: Moments) -> Floats:
        return self.outputs(moments)[:, 0]


class StateClassifiers(PerState, OutcomePredictor):
    def probabilities(self, moments: Moments) -> Floats:
        return normalised(self.outputs(moments))


def normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares
