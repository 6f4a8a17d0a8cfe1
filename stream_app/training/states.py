"""Putting examples in the states of any abstraction, without folding the log again."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.state_index import GLOBAL_HEAD, Head, StateIndex
from stream_app.process.definition import Abstraction
from stream_app.process.transition_system import TransitionSystem, hand_drawn, walk
from stream_app.training.examples import Examples


@dataclass(frozen=True)
class Placement:
    """Where each example is. A column per level: the full horizon, then ever shorter ones."""

    candidates: list[Head]
    candidate: NDArray[np.int32]
    """Positions in `candidates`."""

    def heads(self, states: StateIndex) -> NDArray[np.int32]:
        """The head at each level; `GLOBAL_HEAD` where that state has none."""
        numbers = np.array([states.number(head) for head in self.candidates], dtype=np.int32)
        return numbers[self.candidate]


def place(examples: Examples, states: StateIndex) -> Placement:
    candidates: dict[Head, int] = {}
    by_key: dict[object, list[int]] = {}
    prefixes = []
    for trace in [*examples.traces, ()]:
        for path in walk(trace, hand_drawn(states.supplied)):
            key = states.key(path)
            if key not in by_key:
                by_key[key] = [
                    candidates.setdefault(head, len(candidates)) for head in enumerate(states.names(path))
                ]
            prefixes.append(by_key[key])
    first_prefix = np.cumsum([0, *(len(trace) + 1 for trace in examples.traces)])
    prefix = first_prefix[examples.of_case("trace")] + examples.moments["steps"]
    return Placement(list(candidates), np.array(prefixes, dtype=np.int32)[prefix])


def learn_states(
    examples: Examples,
    abstraction: Abstraction,
    horizon: int | Literal["all"],
    min_cases: int,
    supplied: TransitionSystem | None = None,
) -> StateIndex:
    """A head for each state, at each level, that at least `min_cases` of the examples' cases were in."""
    placement = place(examples, StateIndex(abstraction, horizon, supplied=supplied))
    size = len(placement.candidates)
    visits = np.unique(examples.case[:, None].astype(np.int64) * size + placement.candidate)
    cases = np.bincount(visits % size, minlength=size)
    listed = set(supplied.states) if supplied else None
    heads = [
        (level, name)
        for (level, name), count in zip(placement.candidates, cases, strict=True)
        if count >= min_cases and (level or listed is None or name in listed)
    ]
    return StateIndex(abstraction, horizon, sorted(heads), supplied)


def in_states(examples: Examples, states: StateIndex) -> Examples:
    """The examples with the `head` that the engine would give them under `states`."""
    heads = place(examples, states).heads(states)
    serving = heads[np.arange(len(heads)), (heads != GLOBAL_HEAD).argmax(axis=1)]
    return replace(examples, moments=examples.moments.replacing({"head": serving}))
