"""Fitting any of the scikit-learn learners to one state, and keeping the result as plain arrays."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import SMOTE
from numpy.typing import NDArray
from sklearn.ensemble import BaggingRegressor, GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.svm import LinearSVC

from stream_app.forecast.classical.estimators import Estimator, Neighbours, Polynomial, TreeSum
from stream_app.forecast.predictors import Floats
from stream_app.training.classical.learners import Learner, Setting

RESAMPLE = "smote_tomek"
_SMOTE_NEIGHBOURS = 5
_IMPOSSIBLE = -1e30  # the logit of a class that a state never had

Labels = NDArray[np.integer]


class Fitted(NamedTuple):
    estimator: Estimator
    scales: Floats


def fit_regressor(learner: Learner, setting: Setting, features: Floats, seconds: Floats, seed: int) -> Fitted:
    unit = max(float(seconds.mean()), 1.0)
    model = fit_model(learner, setting, features, seconds / unit, seed)
    return Fitted(as_arrays(model, features, (seconds / unit)[:, None]), np.array([unit]))


def fit_classifier(
    learner: Learner, setting: Setting, features: Floats, labels: Labels, classes: int, seed: int
) -> Fitted:
    counts = np.bincount(labels, minlength=classes)
    if np.count_nonzero(counts) < 2 or not np.ptp(features, axis=0).any():
        return fit_rates(labels, classes)
    if setting[RESAMPLE]:
        features, labels = _resampled(features, labels, seed)
    model = fit_model(learner, setting, features, labels, seed)
    # Resampling changes how common each class looks; the scales change it back.
    scales = counts / np.maximum(np.bincount(labels, minlength=classes), 1)
    return Fitted(as_arrays(model, features, np.eye(classes)[labels]), scales)


def fit_rates(labels: Labels, classes: int) -> Fitted:
    shares = (np.bincount(labels, minlength=classes) + 1 / classes) / (len(labels) + 1)
    return Fitted(Polynomial(shares), np.ones(classes))


def fit_model(learner: Learner, setting: Setting, features: Floats, targets: NDArray[Any], seed: int) -> Any:
    model = learner.make(**{name: value for name, value in setting.items() if name != RESAMPLE})
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # iterations bound the time
        return model.fit(features, targets)


def as_arrays(model: Any, features: Floats, targets: Floats) -> Estimator:
    """`targets` has a column for each output: the one value, or each class, seen in this state or not."""
    outputs = targets.shape[1]
    seen = getattr(model, "classes_", np.arange(1))
    match model:
        case KNeighborsRegressor() | KNeighborsClassifier():
            count = min(model.n_neighbors, len(features))
            return Neighbours(count, features.astype(np.float32), targets.T.astype(np.float32, order="C"))
        case GaussianNB():
            constant = (
                np.log(model.class_prior_) - (np.log(model.var_) + model.theta_**2 / model.var_).sum(1) / 2
            )
            return _logits(constant, (model.theta_ / model.var_, -0.5 / model.var_), seen, outputs)
        case LinearSVC():
            return _logits(*_platt(model, features, targets.argmax(axis=1)), seen, outputs)
    if hasattr(model, "estimators_"):
        return _trees(model, seen, outputs)
    return Polynomial(np.atleast_1d(model.intercept_), (model.coef_[None],))


def _resampled(features: Floats, labels: Labels, seed: int) -> tuple[Floats, Labels]:
    counts = np.unique(labels, return_counts=True)[1]
    if counts.min() <= _SMOTE_NEIGHBOURS:
        return features, labels
    smote = SMOTE(k_neighbors=_SMOTE_NEIGHBOURS, random_state=seed)
    resampled: tuple[Floats, Labels] = SMOTETomek(smote=smote).fit_resample(features, labels)
    return resampled if len(np.unique(resampled[1])) == len(counts) else (features, labels)


def _platt(model: LinearSVC, features: Floats, labels: Labels) -> tuple[Floats, tuple[Floats]]:
    """Margins become probabilities through a logistic regression, and the two together are still linear."""
    link = LogisticRegression().fit(features @ model.coef_.T + model.intercept_, labels)
    bias, weights = link.coef_ @ model.intercept_ + link.intercept_, link.coef_ @ model.coef_
    if len(bias) == 1:  # of two classes, only the second has a score
        bias, weights = np.pad(bias, (1, 0)), np.pad(weights, ((1, 0), (0, 0)))
    return bias, (weights,)


def _logits(bias: Floats, weights: tuple[Floats, ...], seen: Labels, outputs: int) -> Polynomial:
    spread = tuple(_for_all_classes(each, seen, outputs) for each in weights)
    return Polynomial(_for_all_classes(bias, seen, outputs, _IMPOSSIBLE), spread, logits=True)


def _for_all_classes(values: Floats, seen: Labels, outputs: int, otherwise: float = 0.0) -> Floats:
    spread = np.full((outputs, *values.shape[1:]), otherwise)
    spread[seen] = values
    return spread


def _trees(model: Any, seen: Labels, outputs: int) -> TreeSum:
    trees = [member.tree_ for member in np.asarray(model.estimators_, dtype=object).ravel()]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.int32)
    values = np.concatenate([tree.value[:, 0] for tree in trees]).T
    if isinstance(model, GradientBoostingRegressor):
        values = values * model.learning_rate + model.init_.constant_.item() / len(trees)
    else:
        values = values / len(trees)
    features = [np.maximum(tree.feature, 0) for tree in trees]
    if isinstance(model, BaggingRegressor):
        features = [drawn[own] for drawn, own in zip(model.estimators_features_, features, strict=True)]
    return TreeSum(
        roots,
        max(tree.max_depth for tree in trees),
        np.concatenate(features).astype(np.int16),
        np.concatenate([tree.threshold for tree in trees]),
        np.concatenate([root + _children(tree) for root, tree in zip(roots, trees, strict=True)]),
        _for_all_classes(values, seen, outputs).astype(np.float32),
    )


def _children(tree: Any) -> NDArray[np.int32]:
    children = np.column_stack([tree.children_left, tree.children_right])
    return np.where(children < 0, np.arange(tree.node_count)[:, None], children).astype(np.int32)
