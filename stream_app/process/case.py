"""What is known of one case: facts, not features, so that any bundle can take it over.

Cases are stored as arrays in field order. A change to any struct here, in `path.py` or in `sla.py`
needs a new `CASE_FORMAT` and a migration.
"""

import struct
from typing import Literal, NamedTuple

from msgspec import Struct, field
from xxhash import xxh32_intdigest

from stream_app.process.event import LIFECYCLES, Value
from stream_app.process.path import Path
from stream_app.process.sla import SlaClock

CASE_FORMAT = 1

REMEMBERED_EVENTS = 16
TRAIL_ENTRY = struct.Struct("<qIfB")
"""Time, activity key, seconds since the activity's start (or 0), and position in `LIFECYCLES`."""

Status = Literal["at_risk", "breached", "resolved"]
Standing = Literal["on_track", "at_risk", "breached", "closed"]
Basis = Literal["state", "shorter_horizon", "global"]


def activity_key(activity: str) -> int:
    """Stands for an activity in a trail. Never zero, which marks an empty place."""
    return xxh32_intdigest(activity.encode()) or 1


class AlertState(Struct, array_like=True, gc=False):
    status: Status = "resolved"
    changes: int = 0
    warnings: int = 0
    """How often it has been `at_risk`."""
    first_warning: tuple[int, float] | None = None
    """The case's `seq` then, and the share of its allowed time that was left."""
    has_breached: bool = False
    reasons: tuple[str, ...] = ()


class Outlook(Struct, array_like=True, gc=False):
    """The case's latest prediction, as of `Case.as_of`. Times remaining are in seconds."""

    standing: Standing
    state: str
    basis: Basis
    p10: int
    p50: int
    p90: int
    deadline: int | None
    breach_probability: float | None
    outcome: dict[str, float] | None
    risk: float
    """What to rank by: the chance of a breach, or else of an outcome that alerts, or else 0."""


class TrailEntry(NamedTuple):
    timestamp: int
    activity_key: int
    worked_seconds: float
    lifecycle: str


class Case(Struct, array_like=True, gc=False):
    id: str
    key: int
    """Tells this case from an earlier one with the same id. Its outputs' ids start with it."""
    started: int
    last: int
    """The latest event time."""
    heard: int
    """When the latest event arrived: later than `last` if it was late."""
    as_of: int
    due: int = 0
    """When it is next re-scored or deleted."""
    seq: int = 0
    activity: str = ""
    path: Path = field(default_factory=Path)
    trail: bytes = b""
    """The latest events, newest first, packed as `TRAIL_ENTRY`."""
    event_ids: bytes = b""
    """Hashes of the latest event ids."""
    running: dict[str, int] = field(default_factory=dict)
    """When each unfinished activity started."""
    attributes: dict[str, Value] = field(default_factory=dict)
    closed_at: int | None = None
    outcome: str | None = None
    """Set once an activity has decided it."""
    clock: SlaClock | None = None
    sla_alert: AlertState | None = None
    outcome_alert: AlertState | None = None
    outlook: Outlook | None = None
    first_forecast: tuple[int, int, int] | None = None
    """The p10, p50 and p90 of the end time, as predicted at the first event."""
    scored: bool = False
    """Whether its forecasts have been compared with how it ended."""

    def latest_events(self) -> list[TrailEntry]:
        """Newest first."""
        entries = TRAIL_ENTRY.iter_unpack(self.trail)
        return [TrailEntry(time, key, worked, LIFECYCLES[code]) for time, key, worked, code in entries]
