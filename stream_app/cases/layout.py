"""What is known of one case: facts, not features, so that any bundle can take it over.

Cases are stored field by field in this order. A change to `CaseRow`, to `Fact` or to a row inside them
needs a new `CASE_FORMAT` and a migration.
"""

from typing import Annotated, NamedTuple

from stream_app.compiled.kernels import Bytes, step
from stream_app.compiled.rows import Flag, Instant, Row, Table, Text, Transient
from stream_app.process.case import REMEMBERED_EVENTS
from stream_app.process.limits import MAX_HORIZON
from stream_app.process.times import NO_TIME

PARTS = 10_000  # of a probability
RESOLVED, AT_RISK, BREACHED = range(3)  # positions in STATUSES
CLOSED, ON_TRACK = 0, 3  # with AT_RISK and BREACHED, positions in STANDINGS
SLA, OUTCOME = range(2)  # a case's alerts
ACTIVITIES, ATTRIBUTES, CHANCES = CHAINS = range(3)  # a case's facts


class TrailEntry(Row):
    time: Instant
    activity: Text
    worked: int
    """Since the activity's start, if it had one."""
    lifecycle: int
    """A position in `LIFECYCLES`."""


class SlaClock(Row):
    """Amounts are in working time. Without a deadline no SLA applies now, but the clock is still kept."""

    start: Instant
    allowed: int
    carried: Instant
    """A deadline that the case brought with it."""
    deadline: Instant
    excluded: int
    """Spent in finished pauses, or between a stop and a restart."""
    halted_at: Instant
    paused: Flag
    stopped: Flag
    overdue: Flag
    mark: Instant
    """The next twentieth of the allowed time, or the deadline. None unless it is counting down."""


class AlertRow(Row):
    status: int
    changes: int
    warnings: int
    """How often it has been at risk."""
    warned_at: int
    """The case's `seq` at the first warning."""
    share_left: int
    """Of the allowed time then, in billionths."""
    has_breached: Flag
    reasons: Text


class OutlookRow(Row):
    """The latest prediction. Times remaining are in seconds, and probabilities in ten-thousandths."""

    standing: int
    state: Text
    basis: int
    p10: int
    p50: int
    p90: int
    deadline: Instant
    risk: int
    """The chance of a breach if there is a deadline, or else of an outcome that alerts."""


class CaseRow(Row):
    id: Text
    key: int
    """Tells this case from an earlier one with the same id. Its outputs' ids start with it."""
    started: Instant
    last: Instant
    """The latest event time."""
    heard: Instant
    """When the latest event arrived: later than `last` if it was late."""
    as_of: Instant
    closed_at: Instant
    due: Instant
    """When it is next re-scored or deleted."""
    seq: int
    steps: int
    """The events that moved it."""
    digest: int
    """A rolling hash of their activities."""
    recent: Annotated[list[Text], MAX_HORIZON]
    """The latest of those activities, newest first."""
    node: Text
    """The state in a hand-drawn transition system, which cannot be told from the rest."""
    outcome: Text
    """Set once an activity has decided it."""
    trail: Annotated[list[TrailEntry], REMEMBERED_EVENTS]
    """The latest events of any kind, newest first."""
    event_ids: Annotated[list[int], REMEMBERED_EVENTS]
    """Hashes of their ids."""
    clock: SlaClock
    alerts: Annotated[list[AlertRow], 2]
    outlook: OutlookRow
    first_forecast: Annotated[list[Instant], 3]
    """The p10, p50 and p90 of the end time, as predicted at the first event."""
    scored: Flag
    """Whether its forecasts have been compared with how it ended."""
    sizes: Annotated[list[int], len(CHAINS)]
    """How many facts each of its chains has."""
    chains: Annotated[list[Transient], len(CHAINS)]
    """The first fact of each."""
    latest_moment: Transient


class Fact(Row):
    """A link in one of a case's chains.

    - An activity: `number` is how often it moved the case, and `time` its start while it is running.
    - An attribute: its value is `text`, or else `time`, or else `number` as the bits of a float.
    - An outcome: `number` is one more than its chance, or 0 if the latest bundle does not know it.
    """

    name: Text
    text: Text
    number: int
    time: Instant
    next: Transient


class Symbol(Row):
    start: int
    stop: int
    """Where its JSON lies in `Book.text`."""
    hash: int
    case: int
    """The row of the case that has it as its id, if any."""
    place: int
    """Among the texts of the case that is being packed."""


class Counts(Row):
    cases: int
    facts: int


class Book(NamedTuple):
    """Row 0 of each table stands for none. Rows are handed out in order, and never again."""

    cases: Table[CaseRow]
    facts: Table[Fact]
    symbols: Table[Symbol]
    text: Bytes
    used: Counts


@step
def in_parts(probability: float) -> int:
    return int(probability * PARTS + 0.5)


@step
def find_fact(facts: Table[Fact], case: CaseRow, chain: int, name: int) -> int:
    link = case.chains[chain]
    while link and facts[link].name != name:
        link = facts[link].next
    return link


@step
def add_fact(facts: Table[Fact], used: Counts, case: CaseRow, chain: int, name: int) -> int:
    used.facts += 1
    fact = facts[used.facts]
    fact.name, fact.time, fact.next = name, NO_TIME, case.chains[chain]
    case.chains[chain] = used.facts
    case.sizes[chain] += 1
    return used.facts
