"""How predicting times differs from predicting outcomes, so that the rest is written once."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from stream_app.forecast.classical.estimators import Polynomial
from stream_app.forecast.classical.per_state import Columns, normalised
from stream_app.forecast.predictors import Floats
from stream_app.training.classical.adapter import RESAMPLE, Fitted, fit_classifier, fit_rates, fit_regressor
from stream_app.training.classical.learners import Learner, Setting
from stream_app.training.examples import Examples

FOLDS = 5


@dataclass(frozen=True)
class Task(ABC):
    learner: Learner
    columns: Columns
    seed: int
    measure: ClassVar[str]
    """The score that settings are chosen by."""
    sign: ClassVar[int]
    """1 if a higher one is better."""

    @abstractmethod
    def settings(self) -> list[Setting]: ...

    @abstractmethod
    def strata(self, examples: Examples) -> NDArray[Any]:
        """What each fold should have in equal shares."""

    @abstractmethod
    def fit(self, setting: Setting, examples: Examples) -> Fitted: ...

    @abstractmethod
    def learnable(self, examples: Examples) -> bool:
        """Whether a state with these examples can have a model of its own."""

    @abstractmethod
    def constant(self, examples: Examples) -> Fitted:
        """For a state that cannot."""

    @abstractmethod
    def scores(self, outputs: Floats, examples: Examples) -> dict[str, float]: ...


class Regression(Task):
    measure, sign = "mae_seconds", -1

    def settings(self) -> list[Setting]:
        return self.learner.settings

    def strata(self, examples: Examples) -> NDArray[Any]:
        return np.zeros(len(examples))

    def learnable(self, examples: Examples) -> bool:
        return len(np.unique(examples.case)) >= FOLDS

    def fit(self, setting: Setting, examples: Examples) -> Fitted:
        return fit_regressor(
            self.learner, setting, self.columns.of(examples.moments), examples.remaining, self.seed
        )

    def constant(self, examples: Examples) -> Fitted:
        return Fitted(Polynomial(np.ones(1)), examples.remaining.mean(keepdims=True))

    def scores(self, outputs: Floats, examples: Examples) -> dict[str, float]:
        errors = np.maximum(outputs[:, 0], 0) - examples.remaining
        return {self.measure: float(np.abs(errors).mean()), "mse_seconds2": float((errors**2).mean())}


class Classification(Task):
    measure, sign = "auc", 1

    def settings(self) -> list[Setting]:
        return [
            setting | {RESAMPLE: resample} for setting in self.learner.settings for resample in (False, True)
        ]

    def strata(self, examples: Examples) -> NDArray[Any]:
        return examples.of_case("outcome")

    def learnable(self, examples: Examples) -> bool:
        """Two classes must each have a case in every fold."""
        cases = np.bincount(examples.cases["outcome"][np.unique(examples.case)])
        return bool((cases >= FOLDS).sum() >= 2)

    def fit(self, setting: Setting, examples: Examples) -> Fitted:
        features, classes = self.columns.of(examples.moments), len(examples.moments.vocabulary.classes)
        return fit_classifier(
            self.learner, setting, features, examples.of_case("outcome"), classes, self.seed
        )

    def constant(self, examples: Examples) -> Fitted:
        """Where nearly all cases end one way, the state itself says more than any wider model."""
        return fit_rates(examples.of_case("outcome"), len(examples.moments.vocabulary.classes))

    def scores(self, outputs: Floats, examples: Examples) -> dict[str, float]:
        chances, outcomes = normalised(outputs), examples.of_case("outcome")
        areas = [roc_auc_score(outcomes == code, chances[:, code]) for code in np.unique(outcomes)]
        return {self.measure: float(np.mean(areas))}
