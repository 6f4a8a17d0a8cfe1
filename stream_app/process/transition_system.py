"""A transition system: mined from traces, or supplied by the user."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct, field

from stream_app.process.definition import Abstraction
from stream_app.process.path import Path
from stream_app.process.states import INITIAL_STATE, state_name

OFF_MODEL = "(off model)"

Trace = tuple[str, ...]
"""The activities that a case completed, in order."""


class Transition(Struct, frozen=True, forbid_unknown_fields=True):
    source: str = field(name="from")
    activity: str
    target: str = field(name="to")
    count: int = 0


class TransitionSystem(Struct, kw_only=True, dict=True, forbid_unknown_fields=True):
    """With an abstraction, a state follows from a path. Without one it is hand-drawn, and cases walk it."""

    format: Literal[1] = 1
    abstraction: Abstraction | None = None
    horizon: int | Literal["all"] = "all"
    initial: str = INITIAL_STATE
    final: list[str] = field(default_factory=list)
    transitions: list[Transition]

    @cached_property
    def states(self) -> list[str]:
        ends = (state for step in self.transitions for state in (step.source, step.target))
        return list(dict.fromkeys([self.initial, *ends]))

    @cached_property
    def activities(self) -> list[str]:
        return list(dict.fromkeys(step.activity for step in self.transitions))

    def follow(self, state: str | None, activity: str) -> str:
        """Where `activity` leads. Off the drawn transitions, to the one state it ever leads to, if any."""
        target = self._targets.get((state or self.initial, activity))
        return target or self._sole_targets.get(activity, OFF_MODEL)

    @cached_property
    def _targets(self) -> dict[tuple[str, str], str]:
        return {(step.source, step.activity): step.target for step in self.transitions}

    @cached_property
    def _sole_targets(self) -> dict[str, str]:
        targets = defaultdict(set)
        for step in self.transitions:
            targets[step.activity].add(step.target)
        return {activity: states.pop() for activity, states in targets.items() if len(states) == 1}


def hand_drawn(system: TransitionSystem | None) -> TransitionSystem | None:
    return system if system and not system.abstraction else None


def walk(trace: Iterable[str], drawn: TransitionSystem | None = None) -> Iterator[Path]:
    """The path before the first activity and after each. It is one object, changed in place."""
    path = Path()
    yield path
    for activity in trace:
        path.advance(activity)
        if drawn:
            path.node = drawn.follow(path.node, activity)
        yield path


def mine(
    variants: Mapping[Trace, int],
    abstraction: Abstraction,
    horizon: int | Literal["all"],
    ignore: Collection[str] = (),
) -> TransitionSystem:
    """`variants` gives each distinct trace and how many cases took it."""
    counts: Counter[tuple[str, str, str]] = Counter()
    final = set()
    for trace, cases in variants.items():
        kept: Sequence[str] = [activity for activity in trace if activity not in ignore]
        states = [state_name(path, abstraction, horizon) for path in walk(kept)]
        for step in zip(states, kept, states[1:], strict=False):
            counts[step] += cases
        final.add(states[-1])
    return TransitionSystem(
        abstraction=abstraction,
        horizon=horizon,
        final=sorted(final),
        transitions=[Transition(*step, count) for step, count in counts.items()],
    )
