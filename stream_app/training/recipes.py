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

    def load(self) -> Any:
        return resolve_name(f"{__package__}.{self.function}")


TIME_PREDICTORS = {
    "auto": Recipe("average:fit_average"),
    "average": Recipe("average:fit_average"),
}

OUTCOME_PREDICTORS = {
    "boosted": Recipe("average:fit_outcome_rates"),
    "average": Recipe("average:fit_outcome_rates"),
}


def recipe_named(name: str, recipes: Mapping[str, Recipe]) -> Recipe:
    if name not in recipes:
        raise InputError(f"unknown predictor {name!r}; {nearest(name, recipes)}")
    return recipes[name]
