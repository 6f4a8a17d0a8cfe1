"""Folding records into cases, noting a moment wherever a prediction is owed. Training folds here too."""

from collections.abc import Iterable

import numpy as np

from stream_app.engine.messages import Subject
from stream_app.engine.records import Backfill, BadRecordError, Forget, Record, Tick
from stream_app.forecast.moments import (
    EVENT,
    FIXED_PART,
    NO_SLA,
    PAUSED,
    PROBE,
    RUNNING,
    STOPPED,
    TIMER,
    UNDECIDED,
    UNLISTED,
    Moments,
    row_type,
)
from stream_app.forecast.profile import Profile, Profiler
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.case import Case, Outlook
from stream_app.process.definition import Process
from stream_app.process.event import Event
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE
from stream_app.process.rules import Rules, is_repeat
from stream_app.process.times import NO_TIME

_pack_row = FIXED_PART.pack


class Tracker:
    """What every fold under one model shares."""

    def __init__(self, process: Process, vocabulary: Vocabulary, states: StateIndex) -> None:
        self.rules = Rules(process, states.supplied)
        self.profiler = Profiler(vocabulary, states)
        self.vocabulary = vocabulary
        self.row_type = row_type(vocabulary)
        self.outcome_codes = {name: code for code, name in enumerate(vocabulary.classes)}


class Fold:
    """One batch's pass over `profiles`, which it changes in place."""

    def __init__(self, tracker: Tracker, profiles: dict[str, Profile], clock: int = NO_TIME) -> None:
        self._tracker, self._rules, self._profiler = tracker, tracker.rules, tracker.profiler
        self._profiles = profiles
        self._rows = bytearray()
        self.clock = clock
        self.cases: list[Case] = []
        """Whose each moment is."""
        self.subjects: list[Subject] = []
        self.deleted: dict[str, None] = {}
        self.abandoned: list[Case] = []
        self.replaced: list[Outlook] = []
        """The stored outlooks of deleted cases."""
        self.rejected: list[tuple[int, BadRecordError]] = []

    def moments(self) -> Moments:
        return Moments(np.frombuffer(self._rows, self._tracker.row_type), self._tracker.vocabulary)

    def take(self, records: Iterable[Record]) -> None:
        for place, record in enumerate(records):
            try:
                if type(record) is Event:
                    if profile := self._apply(record):
                        self._note(profile, EVENT)
                elif type(record) is Tick:
                    self.clock = max(self.clock, record.time)
                elif type(record) is Forget:
                    self._forget(record.case_id)
                elif type(record) is Backfill:
                    self._backfill(record)
            except BadRecordError as error:
                self.rejected.append((place, error))

    def wake(self, case_id: str, before: int) -> Profile | None:
        """Fire the case's timers that are due strictly before a time. None if there is no such case then."""
        profile = self._profiles.get(case_id)
        if profile is None:
            return None
        case = profile.case
        while case.due < before:
            if case.due >= self._rules.expiry(case):
                if case.closed_at is None:
                    self.abandoned.append(case)
                self._delete(case)
                return None
            self._rules.wait(case, case.due)
            self._note(profile, TIMER)
        return profile

    def probe(self, case_id: str, time: int) -> bool:
        """Note a moment of a silent case at a time after its last. False if the case is not open."""
        profile = self.wake(case_id, time)
        if profile is None or profile.case.closed_at is not None:
            return False
        self._rules.wait(profile.case, time)
        self._note(profile, PROBE)
        return True

    def _apply(self, event: Event) -> Profile | None:
        arrival = event.timestamp if event.timestamp > self.clock else self.clock
        profile = self._profiles.get(event.case_id)
        if profile and event.event_id and is_repeat(profile.case, event.event_id):
            # A repeat moves no time on, but the clock may have deleted its case.
            profile = self.wake(event.case_id, self.clock)
            if profile:
                return None
        if profile and profile.case.due < arrival:
            profile = self.wake(event.case_id, arrival)
        if profile is None:
            profile = self._profiles[event.case_id] = self._profiler.profile(self._rules.open(event))
        self._update(profile, event, arrival)
        return profile

    def _update(self, profile: Profile, event: Event, arrival: int) -> None:
        case = profile.case
        if case.seq >= MAX_ACTIVITIES_PER_CASE and not self._rules.has_room_for(case, event):
            detail = f"a case may have at most {MAX_ACTIVITIES_PER_CASE} distinct activities"
            raise BadRecordError("too_many_activities", detail)
        steps = case.path.length
        if changed := self._rules.apply(case, event, arrival):
            self._profiler.note_attributes(profile, changed)
        if case.path.length > steps:
            self._profiler.note_step(profile)

    def _backfill(self, history: Backfill) -> None:
        if self.wake(history.case_id, self.clock):
            return
        profile = self._profiler.profile(self._rules.open(history.events[0]))
        now = max(history.as_of, self.clock)
        for event in history.events:
            if not (event.event_id and is_repeat(profile.case, event.event_id)):
                self._update(profile, event, max(now, event.timestamp))
        self._profiles[history.case_id] = profile
        self._rules.wait(profile.case, max(now, profile.case.as_of))
        self._note(profile, PROBE)

    def _forget(self, case_id: str) -> None:
        if profile := self.wake(case_id, self.clock):
            self._delete(profile.case)

    def _delete(self, case: Case) -> None:
        del self._profiles[case.id]
        self.deleted[case.id] = None
        if case.outlook:
            self.replaced.append(case.outlook)

    def _note(self, profile: Profile, trigger: int) -> None:
        """Write down the case as it stands."""
        case, position, sla = profile.case, profile.position, self._rules.sla
        clock = case.clock
        if sla is None or clock is None or clock.deadline is None:
            phase, deadline, allowed, used, overdue = NO_SLA, None, 0, 0, False
        else:
            phase, deadline, allowed, overdue = RUNNING, clock.deadline, clock.allowed, clock.overdue
            used = sla.used(clock, case.as_of)
            if clock.halted_at is not None:
                phase = STOPPED if clock.stopped or case.closed_at is not None else PAUSED
                if phase == PAUSED and not overdue:
                    deadline = sla.deadline_if_resumed(clock, case.as_of)
        outcome = case.outcome if case.closed_at is None else self._rules.known_outcome(case)
        self.cases.append(case)
        self.subjects.append(Subject(case.id, case.activity, position.state, position.basis, outcome))
        rows = self._rows
        rows += _pack_row(
            case.key,
            case.as_of,
            case.started,
            case.last,
            NO_TIME if case.closed_at is None else case.closed_at,
            NO_TIME if deadline is None else deadline,
            allowed,
            used,
            case.seq,
            case.path.length,
            position.head,
            UNDECIDED if outcome is None else self._tracker.outcome_codes.get(outcome, UNLISTED),
            len(case.running),
            trigger,
            phase,
            overdue,
            case.trail,
            profile.path,
        )
        rows += profile.counts
        rows += profile.values
