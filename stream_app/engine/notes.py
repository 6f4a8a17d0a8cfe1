"""Writing a case down as it stands: the moment that predictors read, and whom it is about."""

from typing import Annotated, Any, NamedTuple

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from stream_app.cases import sla
from stream_app.cases.attributes import note_values
from stream_app.cases.layout import ACTIVITIES, Book, CaseRow, SlaClock
from stream_app.cases.rulebook import Rulebook, role_of
from stream_app.cases.rules import known_outcome
from stream_app.cases.working_time import Shifts
from stream_app.compiled.kernels import step
from stream_app.compiled.rows import Row, Text
from stream_app.forecast.moments import (
    FIXED_PART,
    MAX_COUNT,
    NO_SLA,
    PAUSED,
    RUNNING,
    STOPPED,
    TRAIL_EVENTS,
    UNDECIDED,
)
from stream_app.process.case import ACTIVITY_KEY_BITS
from stream_app.process.limits import MAX_HORIZON
from stream_app.process.times import NO_TIME, SECOND

# The three parts of a table of moments. Apart, their types are the same under every model.
FixedParts = Annotated[NDArray[np.void], from_dtype(FIXED_PART)[:]]
CountParts = Annotated[NDArray[np.uint8], types.uint8[:, :]]
ValueParts = Annotated[NDArray[np.float32], types.float32[:, :]]


class Subject(Row):
    """Whom a moment is about."""

    case: int
    case_id: Text
    activity: Text
    state: Text
    basis: int
    known_outcome: Text


class Note(NamedTuple):
    """The places that one moment is written to. They start as zeros."""

    subject: Subject
    moment: Any
    counts: Any
    values: Any


def fixed_parts(rows: NDArray[np.void]) -> NDArray[np.void]:
    return np.ndarray(len(rows), FIXED_PART, rows, strides=rows.strides)


@step
def write_note(rules: Rulebook, book: Book, row: int, trigger: int, note: Note) -> None:
    """All but the state, which `positions` adds."""
    case, subject, moment = book.cases[row], note.subject, note.moment
    outcome = known_outcome(rules.settings, book, case)
    subject.case, subject.case_id = row, case.id
    subject.activity, subject.known_outcome = case.trail[0].activity, outcome
    moment.key, moment.seq, moment.steps, moment.trigger = case.key, case.seq, case.steps, trigger
    moment.as_of, moment.started, moment.last = case.as_of, case.started, case.last
    moment.closed_at = case.closed_at
    moment.outcome = role_of(rules.roles, outcome).outcome if outcome else UNDECIDED
    _note_clock(rules.shifts, case, case.clock, moment)
    _note_trail(book, case, moment)
    _note_activities(rules, book, case, note)
    note_values(rules, book.facts, case, note.values)


@step
def _note_clock(shifts: Shifts, case: CaseRow, clock: SlaClock, moment: Any) -> None:
    moment.phase, moment.deadline = NO_SLA, clock.deadline
    if clock.deadline == NO_TIME:
        return
    moment.allowed, moment.used = clock.allowed, sla.used(shifts, clock, case.as_of)
    moment.phase, moment.overdue = RUNNING, clock.overdue != 0
    if clock.halted_at != NO_TIME:
        moment.phase = STOPPED if clock.stopped or case.closed_at != NO_TIME else PAUSED
        if moment.phase == PAUSED and not clock.overdue:
            moment.deadline = sla.deadline_if_resumed(shifts, clock, case.as_of)


@step
def _note_trail(book: Book, case: CaseRow, moment: Any) -> None:
    for place in range(min(case.seq, TRAIL_EVENTS)):
        entry, noted = case.trail[place], moment.trail[place]
        noted.time, noted.worked, noted.lifecycle = entry.time, entry.worked / SECOND, entry.lifecycle
        noted.key = book.symbols[entry.activity].hash & ACTIVITY_KEY_BITS | 1


@step
def _note_activities(rules: Rulebook, book: Book, case: CaseRow, note: Note) -> None:
    for place in range(min(case.steps, MAX_HORIZON)):
        note.moment.path[place] = role_of(rules.roles, case.recent[place]).code
    link = case.chains[ACTIVITIES]
    while link:
        fact = book.facts[link]
        code, link = role_of(rules.roles, fact.name).code, fact.next
        note.counts[code] = min(note.counts[code] + fact.number, MAX_COUNT)
        note.moment.running += fact.time != NO_TIME
