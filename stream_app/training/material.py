"""What a predictor learns from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import EVENT, UNDECIDED
from stream_app.forecast.state_index import StateIndex
from stream_app.process.definition import Process
from stream_app.training.examples import Examples


@dataclass(frozen=True)
class Material:
    """Moments of open cases, placed in `states`. Unfinished cases have been given a likely end."""

    process: Process
    states: StateIndex
    examples: Examples
    held_out: NDArray[np.bool_]
    """For each case, whether it is for validation."""
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    """Settings of one predictor, such as `search`."""
    notes: dict[str, Any] = field(default_factory=dict)
    """What a predictor chose, as JSON. It is kept in the model's `metrics["choices"]`."""

    @cached_property
    def fit(self) -> Examples:
        return self.examples.take(~self.held_out[self.examples.case])

    @cached_property
    def validation(self) -> Examples:
        return self.examples.take(self.held_out[self.examples.case])


def events_of(examples: Examples) -> Examples:
    return examples.take(examples.moments["trigger"] == EVENT)


def undecided(examples: Examples) -> Examples:
    """The moments before an outcome that the log does give, as `of_case("outcome")`."""
    return examples.take((examples.moments["outcome"] == UNDECIDED) & (examples.of_case("outcome") >= 0))
