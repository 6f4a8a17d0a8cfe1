"""What a predictor learns from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import EVENT, PAUSED, RUNNING, UNDECIDED
from stream_app.forecast.predictors import Floats
from stream_app.forecast.state_index import StateIndex
from stream_app.process.definition import Process
from stream_app.process.times import SECOND
from stream_app.training.examples import UNKNOWN, Examples

P = TypeVar("P")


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
    unfinished: int = 0
    """How many cases were given a likely end."""
    too_recent: int = 0
    """How many of the newest cases were left out, since the log has only the quick ones of their time."""

    @cached_property
    def taught(self) -> NDArray[np.bool_]:
        """For each case, whether it has any examples."""
        return np.bincount(self.examples.case, minlength=len(self.held_out)) > 0

    @cached_property
    def fit(self) -> Examples:
        return self.examples.take(~self.held_out[self.examples.case])

    @cached_property
    def validation(self) -> Examples:
        return self.examples.take(self.held_out[self.examples.case])


class Refitted(NamedTuple, Generic[P]):
    """A predictor that goes on to learn from the validation cases too."""

    trial: P
    """Has not seen them, so thresholds and reported figures come from it."""
    final: P
    rehearsed_breach: Callable[[Examples], Floats] | None = None
    """For any case, the probability from a model that did not learn from it. It replaces `trial`'s."""


def events_of(examples: Examples) -> Examples:
    return examples.take(examples.moments["trigger"] == EVENT)


def matured(examples: Examples) -> NDArray[np.bool_]:
    """For each case, whether it had a deadline before the log ends, and is known to have met or missed it.

    Of cases with a later deadline only the quick ones are settled, and they would make lateness look rare.
    """
    cases = examples.cases
    known: NDArray[np.bool_] = (cases["late"] != UNKNOWN) & (cases["deadline"] < examples.until)
    return known


def savable(examples: Examples) -> Examples:
    """The moments of matured cases at which the deadline could still be met or missed."""
    moments = examples.moments
    counting = np.isin(moments["phase"], (RUNNING, PAUSED))
    return examples.take(counting & ~moments["overdue"] & matured(examples)[examples.case])


def undecided(examples: Examples) -> Examples:
    """The moments before an outcome that the log does give, as `of_case("outcome")`."""
    return examples.take((examples.moments["outcome"] == UNDECIDED) & (examples.of_case("outcome") >= 0))


def silences(events: Examples) -> Floats:
    """Seconds from each event of an open case to its next."""
    gaps, followed = events.remaining, np.flatnonzero(np.diff(events.case) == 0)
    gaps[followed] = np.diff(events.moments["as_of"])[followed] / SECOND
    return gaps
