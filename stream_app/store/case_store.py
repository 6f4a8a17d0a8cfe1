"""What a store promises. There is one for each partition."""

from collections.abc import Sequence
from typing import Protocol

from stream_app.engine.step import Step


class CaseStore(Protocol):
    @property
    def clock(self) -> int:
        """The clock of the latest saved step; `NO_TIME` before the first tick."""

    def load(self, case_ids: Sequence[str]) -> list[bytes]:
        """Those of the cases that exist, as they were last saved. To a store a case is only bytes."""

    def due(self, before: int, limit: int) -> list[str]:
        """Up to `limit` cases whose `due` is strictly before a time. Asking changes nothing."""

    def save(self, step: Step) -> None:
        """Keep the step's changed cases, deletions and clock: all of them or none."""
