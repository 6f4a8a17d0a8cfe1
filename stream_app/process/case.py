"""A stored case as people and programs read it. The engine's own form is in `cases/layout.py`."""

from typing import Literal, NamedTuple

from msgspec import Struct

from stream_app.process.event import Value
from stream_app.process.path import text_hash

CASE_FORMAT = 1
REMEMBERED_EVENTS = 16
ACTIVITY_KEY_BITS = 2**32 - 1

Status = Literal["at_risk", "breached", "resolved"]
Standing = Literal["on_track", "at_risk", "breached", "closed"]
Basis = Literal["state", "shorter_horizon", "global"]

# Positions in these are stored with cases.
STATUSES: tuple[Status, ...] = ("resolved", "at_risk", "breached")
STANDINGS: tuple[Standing, ...] = ("closed", "at_risk", "breached", "on_track")
BASES: tuple[Basis, ...] = ("state", "shorter_horizon", "global")


def activity_key(activity: str) -> int:
    """Stands for an activity in a moment's trail. Never zero, which marks an empty place."""
    return text_hash(activity) & ACTIVITY_KEY_BITS | 1


class AlertState(Struct, gc=False):
    status: Status
    changes: int
    reasons: tuple[str, ...]


class Outlook(Struct, gc=False):
    """The case's latest prediction, as of `Case.as_of`. Times remaining are in seconds."""

    standing: Standing
    state: str
    basis: Basis
    p10: int
    p50: int
    p90: int
    deadline: int | None
    risk: float
    """What to rank by: the chance of a breach, or else of an outcome that alerts, or else 0."""
    outcome: dict[str, float] | None

    @property
    def breach_probability(self) -> float | None:
        return None if self.deadline is None else self.risk


class PastEvent(NamedTuple):
    timestamp: int
    activity: str
    worked_seconds: float
    lifecycle: str


class Case(Struct, gc=False):
    id: str
    started: int
    last: int
    """The latest event time."""
    as_of: int
    closed_at: int | None
    due: int
    """When it is next re-scored or deleted."""
    seq: int
    activity: str
    halted: bool
    """Whether its SLA clock stands still."""
    counts: dict[str, int]
    """How often each activity has moved it."""
    running: dict[str, int]
    """When each unfinished activity started."""
    attributes: dict[str, Value]
    sla_alert: AlertState | None
    outcome_alert: AlertState | None
    outlook: Outlook
    latest_events: list[PastEvent]
    """Newest first. Empty unless they were asked for."""
