"""How many cases are open, and how fresh the data is."""

import time
from collections import Counter
from typing import NamedTuple, Self

from stream_app.engine.changes import Census
from stream_app.engine.records import ClockKind
from stream_app.process.times import MINUTE, NO_TIME, SECOND
from stream_app.store.case_index import Overview
from stream_app.web.query import VIEWS

_STALE_AFTER = 2 * MINUTE


class Summary(NamedTuple):
    census: Census
    clock: ClockKind
    now: int
    """What "in two hours" counts from: the wall clock, or in a replay the log's time."""
    complete_to: int | None
    """Every partition has dealt with all that arrived before this. None until each has had a tick."""

    @classmethod
    def of(cls, overview: Overview) -> Self:
        slowest, fastest = min(overview.clocks, default=NO_TIME), max(overview.clocks, default=NO_TIME)
        replaying = overview.clock_kind == "replay" and fastest != NO_TIME
        now = fastest if replaying else round(time.time() * SECOND)
        return cls(overview.census, overview.clock_kind, now, None if slowest == NO_TIME else slowest)

    @property
    def is_stale(self) -> bool:
        return self.clock == "live" and (
            self.complete_to is None or self.now - self.complete_to > _STALE_AFTER
        )

    def states(self, view: str) -> Counter[str]:
        counts = Counter[str]()
        for (standing, state), count in self.census.items():
            if standing in VIEWS[view]:
                counts[state] += count
        return counts

    def count(self, view: str) -> int:
        return self.states(view).total()
