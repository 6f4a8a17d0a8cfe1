"""Transition systems as files: JSON both ways, and DOT for Graphviz."""

from collections import Counter
from pathlib import Path

import msgspec

from stream_app.errors import InputError
from stream_app.process.limits import MAX_HORIZON
from stream_app.process.transition_system import TransitionSystem

MAX_FILE_BYTES = 64 * 1024 * 1024


def read_system(path: str | Path) -> TransitionSystem:
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: expected a transition system of at most 64 MiB")
        system = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=TransitionSystem)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: expected a transition system in JSON: {error}") from None
    if fault := _fault(system):
        raise InputError(f"{path}: {fault}")
    return system


def _fault(system: TransitionSystem) -> str | None:
    if system.horizon != "all" and not 1 <= system.horizon <= MAX_HORIZON:
        return f'horizon: expected 1 to {MAX_HORIZON} or "all", found {system.horizon}'
    if not any(step.source == system.initial for step in system.transitions):
        return f"expected a transition from the `initial` state {system.initial!r}, found none"
    if system.abstraction is None:
        distinct = {(step.source, step.activity, step.target) for step in system.transitions}
        for (state, activity), count in Counter(sorted(step[:2] for step in distinct)).items():
            if count > 1:
                return f"expected {activity!r} to lead from {state!r} to one state, found {count}"
    return None


def to_json(system: TransitionSystem) -> str:
    return msgspec.json.format(msgspec.json.encode(system)).decode()


def to_dot(system: TransitionSystem) -> str:
    numbers = {state: number for number, state in enumerate(system.states)}
    final = set(system.final)
    lines = ["digraph states {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
    for state, number in numbers.items():
        lines.append(f"  s{number} [label={_label(state)}{', peripheries=2' if state in final else ''}];")
    for step in system.transitions:
        label = _label(f"{step.activity} ({step.count})" if step.count else step.activity)
        lines.append(f"  s{numbers[step.source]} -> s{numbers[step.target]} [label={label}];")
    return "\n".join([*lines, "}"])


def _label(text: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even inside quotes."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n")
    return f'"{escaped}"'
