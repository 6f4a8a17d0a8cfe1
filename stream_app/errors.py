"""Faults that are not ours. Any other exception is a bug in Casecast."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one line: where, expected, found."""


class ServiceError(RuntimeError):
    """Kafka or Redis cannot be used as it stands. The message says what to do."""


def nearest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the likeliest intended one, or else all of them."""
    known = list(choices)
    if close := get_close_matches(word, known, n=1):
        return f"did you mean {close[0]!r}?"
    return f"expected one of {', '.join(known)}"
