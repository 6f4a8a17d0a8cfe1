"""The second paper's learners, and the settings among which cross-validation chooses."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from sklearn.ensemble import (
    BaggingRegressor,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

_MOST_LEAVES = 128  # a full-grown forest would be as large as its log

Setting = dict[str, Any]


class Learner(NamedTuple):
    make: Callable[..., Any]
    settings: list[Setting]
    """The paper's best comes first, where it names one."""
    most_rows: int = 5_000
    """Of one state."""


def _neighbours(kind: type) -> Learner:
    settings = [{"n_neighbors": count} for count in (50, 200, 10)]
    return Learner(partial(kind, metric="manhattan"), settings, most_rows=2_000)


REGRESSORS = {
    "random-forest": Learner(
        partial(RandomForestRegressor, n_estimators=50, max_leaf_nodes=_MOST_LEAVES),
        [{"min_samples_leaf": rows} for rows in (1, 20, 100)],
    ),
    "gradient-boosting": Learner(
        partial(GradientBoostingRegressor, n_estimators=50),
        [
            {"learning_rate": rate, "loss": loss}
            for rate in (0.08, 0.02)
            for loss in ("squared_error", "absolute_error")
        ],
    ),
    "bagging": Learner(
        partial(BaggingRegressor, DecisionTreeRegressor(max_leaf_nodes=_MOST_LEAVES)),
        [{"n_estimators": trees} for trees in (10, 30)],
    ),
    "knn": _neighbours(KNeighborsRegressor),
    "lasso": Learner(Lasso, [{"alpha": alpha} for alpha in (0.01, 0.1, 0.001)]),
    "linear": Learner(LinearRegression, [{}]),
}

CLASSIFIERS = {
    "random-forest": Learner(
        partial(RandomForestClassifier, n_estimators=100, max_leaf_nodes=_MOST_LEAVES),
        [{"min_samples_leaf": rows} for rows in (1, 20)],
    ),
    "knn": _neighbours(KNeighborsClassifier),
    "svm": Learner(LinearSVC, [{"loss": loss} for loss in ("hinge", "squared_hinge")]),
    "naive-bayes": Learner(GaussianNB, [{"var_smoothing": share} for share in (1e-9, 1e-2)]),
}
