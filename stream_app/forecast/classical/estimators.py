"""The three shapes that a fitted scikit-learn estimator is kept in."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import softmax

from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats


class Estimator(Part, ABC):
    @abstractmethod
    def predict(self, features: Floats) -> Floats:
        """A row for each row of features: one value, or a probability for each class."""


@dataclass(frozen=True, eq=False)
class Polynomial(Estimator):
    """Linear models, and Gaussian naive Bayes, whose log-likelihood is quadratic."""

    bias: Floats
    weights: tuple[Floats, ...] = ()
    """For the features, then for their squares: outputs by features."""
    logits: bool = False

    def predict(self, features: Floats) -> Floats:
        scores = np.tile(self.bias, (len(features), 1))
        for power, weights in enumerate(self.weights, 1):
            scores += (features[:, None, :] ** power * weights).sum(axis=2)
        return softmax(scores, axis=1) if self.logits else scores


@dataclass(frozen=True, eq=False)
class TreeSum(Estimator):
    """The nodes of all trees in one table. Both children of a leaf are the leaf itself."""

    roots: NDArray[np.int32]
    depth: int
    feature: NDArray[np.int16]
    threshold: Floats
    children: NDArray[np.int32]
    values: NDArray[np.float32]
    """Outputs by nodes."""

    def predict(self, features: Floats) -> Floats:
        nodes, rows = np.tile(self.roots, (len(features), 1)), np.arange(len(features))[:, None]
        for _ in range(self.depth):
            right = features[rows, self.feature[nodes]] > self.threshold[nodes]
            nodes = self.children.take(2 * nodes + right)
        return _totals(self.values, nodes)


@dataclass(frozen=True, eq=False)
class Neighbours(Estimator):
    """The mean of the nearest examples, by Manhattan distance."""

    count: int
    points: NDArray[np.float32]
    values: NDArray[np.float32]
    """Outputs by points."""

    def predict(self, features: Floats) -> Floats:
        distances = cdist(features, self.points, "cityblock")
        return _totals(self.values, distances.argpartition(self.count - 1)[:, : self.count]) / self.count


def _totals(values: NDArray[np.float32], chosen: NDArray[np.integer]) -> Floats:
    return np.column_stack([output.take(chosen).astype(np.float64).sum(axis=1) for output in values])
