"""What the engine takes in, and why it may refuse a record."""

from typing import ClassVar, Literal

from msgspec import Struct

from stream_app.process.event import Event
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE

ClockKind = Literal["live", "replay"]
Reason = Literal[
    "empty",
    "too_large",
    "too_deep",
    "not_json",
    "missing_field",
    "bad_field",
    "bad_time",
    "future_time",
    "bad_lifecycle",
    "too_many_activities",
]


class Tick(Struct, gc=False):
    time: int
    clock: ClockKind = "replay"
    case_id: ClassVar[str] = ""  # which no case has


class Forget(Struct, gc=False):
    case_id: str


class Backfill(Struct, gc=False):
    """A case's history, to be scored once as of `as_of`. It is ignored if the case is already known."""

    case_id: str
    events: list[Event]
    as_of: int


class Watch(Struct, gc=False):
    """For training: let one case wait until a time, and look at it now and then while it is open."""

    case_id: str
    until: int
    first_probe: int
    probe_every: int


Record = Event | Tick | Forget | Backfill | Watch


class BadRecordError(ValueError):
    """The producer's fault: the record goes to the dead letters."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def too_many_activities() -> BadRecordError:
    detail = f"a case may have at most {MAX_ACTIVITIES_PER_CASE} distinct activities"
    return BadRecordError("too_many_activities", detail)
