"""How events and the passing of time change a case, as the process file has it."""

import json
from functools import lru_cache
from typing import Any

from msgspec import Struct, to_builtins
from xxhash import xxh3_64_digest, xxh3_64_hexdigest, xxh3_64_intdigest

from stream_app.process.case import REMEMBERED_EVENTS, TRAIL_ENTRY, Case, activity_key
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE, LIFECYCLES, START, Event, Value, tidy_name, tidy_value
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE
from stream_app.process.sla import Sla, SlaClock
from stream_app.process.times import HOUR, SECOND
from stream_app.process.transition_system import TransitionSystem, hand_drawn

_ID_BYTES = 8
_NO_ID = bytes(_ID_BYTES)
_KEPT_ID_BYTES = (REMEMBERED_EVENTS - 1) * _ID_BYTES
_KEPT_TRAIL_BYTES = (REMEMBERED_EVENTS - 1) * TRAIL_ENTRY.size
_LIFECYCLE_CODES = {name: code for code, name in enumerate(LIFECYCLES)}
_GIVEN_UP = frozenset({"withdraw", "ate_abort", "pi_abort"})
_NEVER = 2**52  # later than any time, and exact as a Redis score


class _Role(Struct, frozen=True, gc=False):
    """What an activity means in this process."""

    activity: str
    key: int
    moves: bool
    ends: bool
    stops: bool
    pauses: bool
    decides: str | None


class Rules:
    def __init__(self, process: Process, supplied: TransitionSystem | None = None) -> None:
        self.process = process
        self.sla = Sla(process.sla, process.zone) if process.sla else None
        self._drawn = hand_drawn(supplied)
        self._role = lru_cache(maxsize=4096)(self._find_role)
        self._settle = process.cases.settle
        self._keep_closed = max(process.cases.keep_closed, process.cases.settle)
        self._abandon_after = process.cases.abandon_after or _NEVER
        self._first_idle = process.cases.rescore_after or HOUR

    def meaning(self) -> dict[str, str]:
        """The settings that stored facts depend on. Cases must be rebuilt when one of them changes."""
        process = self.process
        settings: dict[str, Any] = {
            "states.ignore": sorted(process.states.ignore),
            "states.file": self._drawn and xxh3_64_hexdigest(json.dumps(to_builtins(self._drawn)).encode()),
            "cases.end_activities": sorted(process.cases.end_activities),
            "outcome.activities": process.outcome.activities if process.outcome else {},
            "sla": process.sla and process.sla.model_dump(exclude={"min_precision"}, exclude_defaults=True),
            "timezone": process.timezone if process.sla and process.sla.calendar else None,
        }
        return {key: json.dumps(setting, sort_keys=True) for key, setting in settings.items()}

    def open(self, event: Event) -> Case:
        time = event.timestamp
        key = xxh3_64_intdigest(f"{self.process.name}\n{event.case_id}\n{time}".encode()) >> 1
        return Case(event.case_id, key, time, time, time, time, clock=SlaClock(time) if self.sla else None)

    def apply(self, case: Case, event: Event, arrival: int) -> dict[str, Value] | None:
        """Update the case, and return the attributes that changed."""
        role = self._role(event.activity)
        time = event.timestamp
        moves_start = time < case.started
        if moves_start:
            case.started = time
        elif time > case.last:
            case.last = time
        if time > case.as_of:
            case.as_of = time
        if arrival > case.heard:
            case.heard = arrival
        case.seq += 1
        case.activity = role.activity
        self._record(case, event, role)
        if event.case_end or (role.ends and event.lifecycle == COMPLETE):
            case.closed_at = case.last
        elif case.closed_at is not None and time > case.closed_at + self._settle:
            case.closed_at = None
        changed = None
        if event.attributes:
            known = case.attributes.get
            changed = {
                name: tidy_value(value) if type(value) is str else value
                for name, value in event.attributes.items()
                if value != known(name) and value is not None
            }
            case.attributes.update(changed)
        if self.sla and case.clock:
            if case.seq == 1 or moves_start or (changed and not self.sla.terms.isdisjoint(changed)):
                self.sla.agree_terms(case.clock, case.started, case.attributes)
            halted = _halts(case.clock, event.lifecycle, role) or case.closed_at is not None
            self.sla.run(case.clock, halted, case.last, case.as_of)
        self._schedule(case)
        return changed

    def has_room_for(self, case: Case, event: Event) -> bool:
        """An end is always let in, or a full case could never close."""
        role = self._role(event.activity)
        if role.ends or role.activity in case.path.counts or role.activity in case.running:
            return True
        return len(case.path.counts) + len(case.running) < MAX_ACTIVITIES_PER_CASE

    def wait(self, case: Case, until: int) -> None:
        case.as_of = until
        if self.sla and case.clock:
            self.sla.wait(case.clock, until)
        self._schedule(case)

    def expiry(self, case: Case) -> int:
        """When the case is deleted unless another event comes."""
        return case.heard + (self._abandon_after if case.closed_at is None else self._keep_closed)

    def known_outcome(self, case: Case) -> str | None:
        outcome = self.process.outcome
        if case.outcome or not outcome or case.closed_at is None:
            return case.outcome
        return str(case.attributes.get(outcome.attribute or "", outcome.otherwise))

    def _schedule(self, case: Case) -> None:
        """Set the next due time: the SLA's mark, or else the next doubling of the idle time, or deletion."""
        if case.closed_at is not None:
            case.due = case.heard + self._keep_closed
            return
        mark = case.clock.mark if case.clock else None
        if mark is None:
            mark = case.last + (
                self._first_idle << ((case.as_of - case.last) // self._first_idle).bit_length()
            )
        expiry = case.heard + self._abandon_after
        case.due = mark if mark < expiry else expiry

    def _record(self, case: Case, event: Event, role: _Role) -> None:
        worked = 0.0
        if event.lifecycle == COMPLETE:
            if case.running:
                worked = max(0, event.timestamp - case.running.pop(role.activity, event.timestamp)) / SECOND
            if role.moves:
                case.path.advance(role.activity)
                if self._drawn:
                    case.path.node = self._drawn.follow(case.path.node, role.activity)
            if role.decides and not case.outcome:
                case.outcome = role.decides
        elif event.lifecycle == START:
            case.running[role.activity] = event.timestamp
        elif event.lifecycle in _GIVEN_UP:
            case.running.pop(role.activity, None)
        entry = TRAIL_ENTRY.pack(event.timestamp, role.key, worked, _LIFECYCLE_CODES[event.lifecycle])
        case.trail = entry + case.trail[:_KEPT_TRAIL_BYTES]
        if event.event_id or case.event_ids:
            digest = xxh3_64_digest(event.event_id.encode()) if event.event_id else _NO_ID
            case.event_ids = digest + case.event_ids[:_KEPT_ID_BYTES]

    def _find_role(self, activity: str) -> _Role:
        process, activity = self.process, tidy_name(activity)
        deciding = process.outcome.activities if process.outcome else {}
        return _Role(
            activity=activity,
            key=activity_key(activity),
            moves=activity not in process.states.ignore,
            ends=activity in process.cases.end_activities,
            stops=bool(process.sla and activity in process.sla.stop_at),
            pauses=bool(process.sla and activity in process.sla.pause_during),
            decides=next((name for name, activities in deciding.items() if activity in activities), None),
        )


def is_repeat(case: Case, event_id: str) -> bool:
    return xxh3_64_digest(event_id.encode()) in case.event_ids


def _halts(clock: SlaClock, lifecycle: str, role: _Role) -> bool:
    """Note what an event does to pauses and stops, and say whether either is in force."""
    if lifecycle == COMPLETE:
        clock.paused = role.pauses
        clock.stopped = role.stops or (clock.stopped and role.ends)
    elif lifecycle == START:
        clock.paused = clock.paused or role.pauses
        clock.stopped = clock.stopped and (role.stops or role.ends)
    return clock.paused or clock.stopped
