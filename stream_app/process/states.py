"""Naming the state that a path is in. A state's name is its identity."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from stream_app.process.definition import Abstraction, Horizon
from stream_app.process.path import Path

INITIAL_STATE = "(start)"

_PUNCTUATION = re.compile(r'(?:^| )>(?: |$)|, |"| \*\d+$|^\(start\)$|^\.\.\.$')


def state_name(path: Path, abstraction: Abstraction, horizon: Horizon) -> str:
    """Such as `A > B > B` for a sequence, `[A, B *2]` for a multiset and `{A, B}` for a set."""
    if not path.length:
        return INITIAL_STATE
    window = path.recent if horizon == "all" else path.recent[-horizon:]
    if abstraction != "sequence":
        return _bag_name(path.counts if horizon == "all" else Counter(window), abstraction)
    name = " > ".join(map(_quoted, window))
    if horizon == "all" and path.length > len(window):
        return f"... > {name} #{path.digest:016x}"
    return name


def _bag_name(counts: Mapping[str, int], abstraction: Abstraction) -> str:
    if abstraction == "set":
        return "{" + ", ".join(map(_quoted, sorted(counts))) + "}"
    members = (_quoted(name) + (f" *{count}" if count > 1 else "") for name, count in sorted(counts.items()))
    return "[" + ", ".join(members) + "]"


@lru_cache(maxsize=4096)
def _quoted(activity: str) -> str:
    """Quotes keep an activity called "A > B" apart from A followed by B."""
    return json.dumps(activity, ensure_ascii=False) if _PUNCTUATION.search(activity) else activity
