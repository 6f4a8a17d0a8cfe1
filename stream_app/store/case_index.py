"""Reading all of a process's cases, whichever worker owns them. Nothing here changes a case."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from stream_app.engine.changes import Census
from stream_app.engine.records import ClockKind
from stream_app.process.case import Case


class Place(NamedTuple):
    """Where an open case stands in the worklist. Places sort in the worklist's order."""

    rank: int
    case_id: str
    partition: int = 0


class Overview(NamedTuple):
    census: Census
    clocks: Sequence[int]
    """One for each partition; `NO_TIME` before its first tick."""
    clock_kind: ClockKind


class CaseIndex(Protocol):
    """Any method may raise `ServiceError`."""

    def overview(self) -> Overview: ...

    def case(self, case_id: str) -> Case | None:
        """Open or closed, with its latest events."""

    def walk(self, ranks: range, after: Place | None = None) -> Iterator[Place]:
        """In order, and lazily. A case that moves meanwhile may be met twice or never."""

    def snapshots(self, ranks: range) -> Iterator[Iterator[Place]]:
        """One for each partition, in order and taken at one instant. No case is in two."""

    def load(self, places: Sequence[Place]) -> list[Case]:
        """In the same order, without those that have been deleted since."""
