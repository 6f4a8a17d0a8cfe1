"""A careless producer: it misplaces, resends, delays and garbles some events."""

import time
from collections import Counter, deque
from itertools import islice
from random import Random

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.traffic import Occurrence, occurrences
from stream_app.engine.control import FORGET, forget_value
from stream_app.engine.records import ClockKind

_MISPLACED, _RESENT, _DELAYED, _GARBLED, _FORGOTTEN = 0.15, 0.05, 0.02, 0.002, 0.0005
_EVENTS_PER_TICK = 250
_HELD_BACK = 20


class CarelessProducer:
    def __init__(self, deployment: Deployment, clock: ClockKind, spacing: int, random: Random) -> None:
        self._deployment, self._clock, self._random = deployment, clock, random
        self._coming = occurrences(spacing, random)
        self._held: deque[tuple[str, bytes]] = deque()
        self.sent = Counter[str]()

    def send(self, events: int) -> None:
        for occurrence in islice(self._coming, events):
            self._send(occurrence)
            self.sent["events"] += 1
            if self._clock == "replay" and self.sent["events"] % _EVENTS_PER_TICK == 0:
                self._deployment.tick(occurrence.time)

    def finish(self) -> None:
        while self._held:
            self._place(*self._held.popleft())

    def _send(self, occurrence: Occurrence) -> None:
        if self._clock == "live":
            occurrence = occurrence._replace(time=time.time_ns() // 1_000_000)
        # An id would hide an event that a worker applies twice, so two cases in three have none.
        has_id = occurrence.case % 3 == 0
        case_id, value = (
            occurrence.case_id,
            occurrence.value(event_id=occurrence.step + 1 if has_id else None),
        )
        if self._happens("delayed", _DELAYED):
            self._held.append((case_id, value))
        else:
            self._place(case_id, value)
        if has_id and self._happens("resent", _RESENT):
            self._held.append((case_id, value))
        if self._happens("garbled", _GARBLED):
            self._place(case_id, value[:-9])
        if self._happens("forgotten", _FORGOTTEN):
            self._place(case_id, forget_value(case_id), FORGET)
        while len(self._held) > _HELD_BACK:
            self._place(*self._held.popleft())

    def _place(self, case_id: str, value: bytes, kind: bytes = b"") -> None:
        self.sent["records"] += 1
        if self._happens("placed at random", _MISPLACED):
            self._deployment.send(None, value, self._random.choice(self._deployment.partitions), kind)
        else:
            self._deployment.send(case_id, value, kind=kind)

    def _happens(self, mishap: str, chance: float) -> bool:
        happens = self._random.random() < chance
        self.sent[mishap] += happens
        return happens
