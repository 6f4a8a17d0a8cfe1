"""The predictors that can be trained, by name. Their modules are imported on use."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from stream_app.errors import InputError, nearest
from stream_app.process.definition import Abstraction


class Recipe(NamedTuple):
    function: str
    """`module:name` in this package. It takes a `Material` and returns the fitted predictor."""
    abstraction: Abstraction = "sequence"
    horizon: int | Literal["all"] = 3
    """The time predictor's states, where the process file names none."""
    min_cases: int = 10
    """How many cases must have been in a state for it to get a head."""
    refits: bool = False
    """Whether it returns `Refitted`, so that validation cases count towards heads."""
    chooses: bool = False
    """Whether it chooses its states, and which cases to trust."""

    def load(self) -> Any:
        return resolve_name(f"{__package__}.{self.function}")


TIME_PREDICTORS = {
    "auto": Recipe("boosted:fit_auto", min_cases=30, refits=True, chooses=True),
    "boosted": Recipe("boosted:fit_boosted", min_cases=30, refits=True),
    "average": Recipe("average:fit_average", refits=True),
    "aets": Recipe("aets.fit:fit_aets", min_cases=30),
    "random-forest": Recipe("classical.fit:regressors.random_forest", horizon=1, min_cases=30),
    "gradient-boosting": Recipe("classical.fit:regressors.gradient_boosting", horizon=1, min_cases=30),
    "bagging": Recipe("classical.fit:regressors.bagging", horizon=1, min_cases=30),
    "knn": Recipe("classical.fit:regressors.knn", horizon=1, min_cases=30),
    "lasso": Recipe("classical.fit:regressors.lasso", horizon=1, min_cases=30),
    "linear": Recipe("classical.fit:regressors.linear", horizon=1, min_cases=30),
}

OUTCOME_PREDICTORS = {
    "boosted": Recipe("outcomes:fit_boosted_outcomes"),
    "average": Recipe("average:fit_outcome_rates"),
    "random-forest": Recipe("classical.fit:classifiers.random_forest", horizon=1, min_cases=30),
    "knn": Recipe("classical.fit:classifiers.knn", horizon=1, min_cases=30),
    "svm": Recipe("classical.fit:classifiers.svm", horizon=1, min_cases=30),
    "naive-bayes": Recipe("classical.fit:classifiers.naive_bayes", horizon=1, min_cases=30),
}


def recipe_named(name: str, recipes: Mapping[str, Recipe]) -> Recipe:
    if name not in recipes:
        raise InputError(f"unknown predictor {name!r}; {nearest(name, recipes)}")
    return recipes[name]
