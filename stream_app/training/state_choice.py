"""Choosing the abstraction and the horizon that a process file leaves open."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stream_app.process.definition import Abstraction, Horizon, StatesSection
from stream_app.training.average import annotate
from stream_app.training.examples import Examples
from stream_app.training.material import events_of
from stream_app.training.states import in_states, learn_states

# The first stands unless another is clearly better. A horizon of "all" would slow the worker down.
_CANDIDATES: tuple[tuple[Abstraction, Horizon], ...] = (
    ("sequence", 2),
    ("sequence", 1),
    ("sequence", 3),
    ("sequence", 5),
    ("multiset", 4),
    ("set", 4),
)
_CLEAR_GAIN = 0.005
_MOST_EVENTS = 30_000


def choose_states(
    examples: Examples, held_out: NDArray[np.bool_], given: StatesSection, min_cases: int
) -> tuple[Abstraction, Horizon]:
    """The states whose medians do best on the held-out cases."""
    candidates = list(
        dict.fromkeys((given.abstraction or kind, given.horizon or horizon) for kind, horizon in _CANDIDATES)
    )
    events = _thinned(events_of(examples))
    fit, validation = events.take(~held_out[events.case]), events.take(held_out[events.case])
    best, least = candidates[0], np.inf
    for candidate in candidates if len(fit) and len(validation) and len(candidates) > 1 else ():
        states = learn_states(fit, *candidate, min_cases)
        medians = annotate(fit, states).median[in_states(validation, states).moments["head"]]
        if (error := np.abs(medians - validation.remaining).mean()) < least * (1 - _CLEAR_GAIN):
            best, least = candidate, error
    return best


def _thinned(events: Examples) -> Examples:
    """Every so many cases, and only their traces, since placing examples walks all that are listed."""
    events = events.take(events.case % (len(events) // _MOST_EVENTS + 1) == 0)
    used = set(events.of_case("trace").tolist())
    return replace(
        events, traces=[trace if number in used else () for number, trace in enumerate(events.traces)]
    )
