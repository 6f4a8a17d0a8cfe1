"""Which state's parameters serve a case: its own, a shorter horizon's, or the whole log's."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from stream_app.process.case import Basis
from stream_app.process.definition import Abstraction
from stream_app.process.path import Path
from stream_app.process.states import state_name
from stream_app.process.transition_system import TransitionSystem, hand_drawn

GLOBAL_HEAD = 0
_LONGEST_FALLBACK = 3

Head = tuple[int, str]
"""A state that has parameters of its own: its level (0 is the full horizon) and its name."""


class Position(Struct, frozen=True, gc=False):
    state: str
    basis: Basis
    head: int


class StateIndex:
    """Heads are numbered from 1 in the order given; `GLOBAL_HEAD` stands for the whole log."""

    def __init__(
        self,
        abstraction: Abstraction,
        horizon: int | Literal["all"],
        heads: Sequence[Head] = (),
        supplied: TransitionSystem | None = None,
    ) -> None:
        self.abstraction, self.horizon, self.heads, self.supplied = abstraction, horizon, heads, supplied
        self._drawn = hand_drawn(supplied)
        self.window = _LONGEST_FALLBACK if self._drawn else 0 if horizon == "all" else horizon
        """With the hand-drawn state, if any, this many latest activities decide the names; 0 for all."""
        longest = (
            _LONGEST_FALLBACK if self._drawn or horizon == "all" else min(_LONGEST_FALLBACK, horizon - 1)
        )
        self._shorter = range(longest, 0, -1)
        self._numbers = {head: number for number, head in enumerate(heads, GLOBAL_HEAD + 1)}

    @property
    def head_count(self) -> int:
        return len(self.heads) + 1

    def names(self, path: Path) -> list[str]:
        """The path's state at each level: the full horizon, then ever shorter ones."""
        drawn = self._drawn
        own = (path.node or drawn.initial) if drawn else state_name(path, self.abstraction, self.horizon)
        return [own, *(state_name(path, self.abstraction, horizon) for horizon in self._shorter)]

    def number(self, head: Head) -> int:
        return self._numbers.get(head, GLOBAL_HEAD)

    def key(self, path: Path) -> object:
        """Quicker than `names`, and equal only for paths with the same names."""
        return (path.node, path.recent[-self.window :]) if self.window else path.digest

    def locate(self, path: Path) -> Position:
        names = self.names(path)
        own, *shorter = map(self.number, enumerate(names))
        if own:
            return Position(names[0], "state", own)
        head = next(filter(None, shorter), GLOBAL_HEAD)
        return Position(names[0], "shorter_horizon" if head else "global", head)
