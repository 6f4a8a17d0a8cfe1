"""The fitted parts of a model, and how they become plain data: JSON and arrays, never code."""

from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

KINDS = {
    "Aets": "aets.network",
    "Alarms": "alarms",
    "Average": "average",
    "Binning": "binning",
    "Boosted": "boosted",
    "BoostedOutcomes": "boosted",
    "Columns": "classical.per_state",
    "Distributions": "distributions",
    "Encoding": "aets.encoding",
    "Features": "features",
    "Forest": "trees",
    "Lateness": "boosted",
    "Layer": "aets.network",
    "Neighbours": "classical.estimators",
    "Norms": "reasons",
    "OutcomeRates": "average",
    "Polynomial": "classical.estimators",
    "Ranged": "ranged",
    "StateClassifiers": "classical.per_state",
    "StateRegressors": "classical.per_state",
    "TreeSum": "classical.estimators",
    "Waits": "waits",
}
"""Each class that a bundle may hold, and its module in this package. Nothing else is ever loaded."""

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Part:
    """A field holds a JSON scalar, a numeric array, another part, or a tuple or text-keyed dict of those."""


def pack(value: Any, arrays: Arrays) -> Any:
    """JSON for `value`, whose arrays are added to `arrays`."""
    match value:
        case Part():
            members = {field.name: pack(getattr(value, field.name), arrays) for field in fields(value)}
            return {"part": type(value).__name__, "fields": members}
        case np.ndarray():
            arrays[name := f"a{len(arrays)}"] = value
            return {"array": name}
        case dict():
            return {"table": {key: pack(member, arrays) for key, member in value.items()}}
        case tuple() | list():
            return [pack(member, arrays) for member in value]
        case np.generic():
            return value.item()
    return value


def unpack(packed: Any, arrays: Arrays) -> Any:
    match packed:
        case {"part": kind, "fields": members}:
            part = getattr(import_module(f"{__package__}.{KINDS[kind]}"), kind)
            return part(**{name: unpack(member, arrays) for name, member in members.items()})
        case {"array": name}:
            return arrays[name]
        case {"table": members}:
            return {key: unpack(member, arrays) for key, member in members.items()}
        case list():
            return tuple(unpack(member, arrays) for member in packed)
    return packed
