"""What `casecast inspect` finds. These are also the names in its JSON."""

from msgspec import Struct, field


class Activity(Struct):
    name: str
    count: int
    cases: int
    median_seconds: float | None
    """From start to completion where starts are recorded; otherwise since the previous completion."""


class Handover(Struct):
    """One activity directly after another. On a process map, None is a case's start or its last event."""

    source: str | None = field(name="from")
    target: str | None = field(name="to")
    count: int
    median_seconds: float | None


class Variant(Struct):
    activities: list[str]
    cases: int
    median_seconds: float


class CaseGroup(Struct):
    """Finished cases, and how long they took."""

    name: str
    cases: int
    median_seconds: float | None
    p80_seconds: float | None
    p95_seconds: float | None


class HappyPath(Struct):
    off_path: list[str]
    """When the process file names none, the happy path is the commonest variant of finished cases."""
    on: CaseGroup
    off: CaseGroup
    by_activity: list[CaseGroup]


class ProcessMap(Struct):
    """The commonest activities, as if the log had no others."""

    activities: list[Activity]
    handovers: list[Handover]


class Attribute(Struct):
    name: str
    events: int
    """How many bring it."""
    values: int
    mean: float | None
    warning: str | None


class Rejection(Struct):
    line: int
    reason: str


class Inspection(Struct, kw_only=True):
    process: str
    cases: int
    open_cases: int | None
    """Unknown without end activities."""
    events: int
    activities: int
    variants: int
    states: int
    state_definition: str
    rejected_rows: int
    first_event: str
    last_event: str
    has_starts: bool
    durations: CaseGroup
    state_counts: dict[str, dict[str, int]]
    slowest_activities: list[Activity]
    slowest_handovers: list[Handover]
    commonest_variants: list[Variant]
    happy_path: HappyPath
    attributes: list[Attribute]
    process_map: ProcessMap
    rejected: list[Rejection]
