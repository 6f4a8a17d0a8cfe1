"""What happened to a case."""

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

Value = str | float | int
"""An attribute's value: text, a number, or a time in milliseconds."""


class Event(Struct, gc=False):
    case_id: str
    activity: str
    timestamp: int
    lifecycle: str = COMPLETE
    attributes: dict[str, Value] | None = None
    event_id: str | None = None
    case_end: bool = False
