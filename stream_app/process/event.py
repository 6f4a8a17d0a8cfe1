"""What happened to a case."""

from unicodedata import normalize

from msgspec import Struct

COMPLETE = "complete"
START = "start"
# The XES lifecycle transitions. A position here is stored with cases: add at the end only.
LIFECYCLES = (
    COMPLETE,
    START,
    "schedule",
    "assign",
    "reassign",
    "suspend",
    "resume",
    "withdraw",
    "ate_abort",
    "pi_abort",
    "autoskip",
    "manualskip",
    "unknown",
)
LIFECYCLE_SPELLINGS = {name: name for name in LIFECYCLES} | {"end": COMPLETE}
"""Lower-case spellings that are accepted, and the transition that each means."""

_NO_BREAK_SPACES = str.maketrans("\u00a0\u202f", "  ")

Value = str | float | int
"""An attribute's value: text, a number, or a time in milliseconds."""


class Event(Struct, gc=False):
    case_id: str
    activity: str
    timestamp: int
    lifecycle: str = COMPLETE
    attributes: Struct | None = None
    """A field for each of `Process.carried`, in that order: a `Value`, or None."""
    event_id: str | None = None
    case_end: bool = False


def tidy_name(text: str) -> str:
    """Text as the file readers leave it, so that live events match what was learned from an export."""
    return normalize("NFC", text).translate(_NO_BREAK_SPACES).strip() or text


def tidy_value(text: str) -> str:
    text = tidy_name(text)
    return text.lower() if text in ("TRUE", "True", "FALSE", "False") else text
