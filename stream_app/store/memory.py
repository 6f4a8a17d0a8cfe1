"""Cases in this process's memory, for replays and the Python interface."""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush

from stream_app.engine.step import Step
from stream_app.process.times import NO_TIME

_SPARE_TIMERS = 1_000


class MemoryStore:
    def __init__(self) -> None:
        self.clock = NO_TIME
        self.cases: dict[str, bytes] = {}
        self._due: dict[str, int] = {}
        self._timers: list[tuple[int, str]] = []  # a heap; an entry counts while `_due` agrees

    def load(self, case_ids: Sequence[str]) -> list[bytes]:
        return [self.cases[case_id] for case_id in case_ids if case_id in self.cases]

    def due(self, before: int, limit: int) -> list[str]:
        found: dict[str, tuple[int, str]] = {}
        while self._timers and self._timers[0][0] < before and len(found) < limit:
            due, case_id = timer = heappop(self._timers)
            if self._due.get(case_id) == due:
                found[case_id] = timer
        for timer in found.values():
            heappush(self._timers, timer)
        return list(found)

    def save(self, step: Step) -> None:
        self.clock = step.clock
        for case_id in step.deleted:
            self.cases.pop(case_id, None)
            self._due.pop(case_id, None)
        case_ids = step.changed.ids
        self.cases.update(zip(case_ids, step.changed.values, strict=True))
        for timer in zip(step.changed.rows["due"].tolist(), case_ids, strict=True):
            if self._due.get(timer[1]) != timer[0]:
                self._due[timer[1]] = timer[0]
                heappush(self._timers, timer)
        if len(self._timers) > 4 * len(self._due) + _SPARE_TIMERS:
            self._timers = [(due, case_id) for case_id, due in self._due.items()]
            heapify(self._timers)
