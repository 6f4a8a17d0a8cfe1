"""How events and the passing of time change a case, as the process file has it."""

from stream_app.cases import sla
from stream_app.cases.attributes import Given, attribute_of, take_attributes
from stream_app.cases.layout import ACTIVITIES, Book, CaseRow, SlaClock, add_fact, find_fact
from stream_app.cases.rulebook import Role, Rulebook, Settings, role_of
from stream_app.compiled.kernels import step
from stream_app.compiled.rows import Flag, Instant, Row, Text
from stream_app.process import path
from stream_app.process.case import REMEMBERED_EVENTS
from stream_app.process.event import COMPLETE, LIFECYCLES, START
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE, MAX_HORIZON
from stream_app.process.times import NO_TIME

_COMPLETE, _START = LIFECYCLES.index(COMPLETE), LIFECYCLES.index(START)
_GIVEN_UP = tuple(map(LIFECYCLES.index, ("withdraw", "ate_abort", "pi_abort")))

mixed = step(path.mixed)


class EventRow(Row):
    case_id: Text
    time: Instant
    activity: Text
    lifecycle: int
    ends_case: Flag
    id: int
    """A hash; 0 if it has none."""


@step
def open_case(rules: Rulebook, book: Book, event: EventRow) -> int:
    book.used.cases += 1
    row, name = book.used.cases, book.symbols[event.case_id]
    book.cases[row] = book.cases[0]
    case, name.case = book.cases[row], row
    case.id, case.key = event.case_id, mixed(mixed(rules.settings.seed, name.hash), event.time)
    case.started = case.last = case.heard = case.as_of = event.time
    return row


@step
def is_repeat(case: CaseRow, event: EventRow) -> bool:
    repeats = 0
    for place in range(REMEMBERED_EVENTS if event.id else 0):
        repeats += case.event_ids[place] == event.id
    return repeats > 0


@step
def has_room_for(rules: Rulebook, book: Book, case: CaseRow, event: EventRow) -> bool:
    """An end is always let in, or a full case could never close."""
    if case.sizes[ACTIVITIES] < MAX_ACTIVITIES_PER_CASE or role_of(rules.roles, event.activity).ends:
        return True
    return find_fact(book.facts, case, ACTIVITIES, event.activity) != 0


@step
def apply(rules: Rulebook, book: Book, case: CaseRow, event: EventRow, given: Given, arrival: int) -> None:
    settings, role = rules.settings, role_of(rules.roles, event.activity)
    moves_start = case.seq == 0 or event.time < case.started
    case.started, case.last = min(case.started, event.time), max(case.last, event.time)
    case.as_of, case.heard = max(case.as_of, event.time), max(case.heard, arrival)
    case.seq += 1
    _remember(case, event, _work(book, case, event))
    if event.lifecycle == _COMPLETE:
        case.outcome = case.outcome or role.decides
        if not role.ignored:
            _move(rules, book, case, event.activity)
    if event.ends_case or (role.ends and event.lifecycle == _COMPLETE):
        case.closed_at = case.last
    elif event.time > case.closed_at + settings.settle:
        case.closed_at = NO_TIME
    new_terms = take_attributes(rules, book, case, given)
    if settings.has_sla:
        if moves_start or new_terms:
            _agree_terms(rules, book, case)
        halted = _halts(case.clock, event.lifecycle, role) or case.closed_at != NO_TIME
        sla.run(rules.shifts, case.clock, halted, case.last, case.as_of)
    _schedule(settings, case)


@step
def wait(rules: Rulebook, case: CaseRow, until: int) -> None:
    case.as_of = until
    sla.idle(rules.shifts, case.clock, until)
    _schedule(rules.settings, case)


@step
def expiry(settings: Settings, case: CaseRow) -> int:
    """When the case is deleted unless another event comes."""
    return case.heard + (settings.abandon_after if case.closed_at == NO_TIME else settings.keep_closed)


@step
def known_outcome(settings: Settings, book: Book, case: CaseRow) -> int:
    if case.outcome or case.closed_at == NO_TIME:
        return case.outcome
    return attribute_of(book.facts, case, settings.outcome_attribute).text or settings.otherwise


@step
def _schedule(settings: Settings, case: CaseRow) -> None:
    """Set the next due time: the SLA's mark, or else the next doubling of the idle time, or deletion."""
    case.due = expiry(settings, case)
    if case.closed_at == NO_TIME:
        idle = settings.first_idle
        while idle <= case.as_of - case.last:
            idle *= 2
        case.due = min(case.due, case.last + idle if case.clock.mark == NO_TIME else case.clock.mark)


@step
def _work(book: Book, case: CaseRow, event: EventRow) -> int:
    """Note that an activity runs, or no longer does. Returns how long a completed one took."""
    link = find_fact(book.facts, case, ACTIVITIES, event.activity)
    if event.lifecycle == _START:
        book.facts[
            link or add_fact(book.facts, book.used, case, ACTIVITIES, event.activity)
        ].time = event.time
    elif event.lifecycle == _COMPLETE or event.lifecycle in _GIVEN_UP:
        started, book.facts[link].time = book.facts[link].time, NO_TIME
        if started != NO_TIME and event.lifecycle == _COMPLETE:
            return max(0, event.time - started)
    return 0


@step
def _remember(case: CaseRow, event: EventRow, worked: int) -> None:
    for place in range(REMEMBERED_EVENTS - 1, 0, -1):
        case.trail[place], case.event_ids[place] = case.trail[place - 1], case.event_ids[place - 1]
    entry, case.event_ids[0] = case.trail[0], event.id
    entry.time, entry.activity, entry.worked, entry.lifecycle = (
        event.time,
        event.activity,
        worked,
        event.lifecycle,
    )


@step
def _move(rules: Rulebook, book: Book, case: CaseRow, activity: int) -> None:
    link = find_fact(book.facts, case, ACTIVITIES, activity)
    book.facts[link or add_fact(book.facts, book.used, case, ACTIVITIES, activity)].number += 1
    for place in range(MAX_HORIZON - 1, 0, -1):
        case.recent[place] = case.recent[place - 1]
    case.recent[0], case.digest = activity, mixed(case.digest, book.symbols[activity].hash)
    case.node = rules.moves[role_of(rules.roles, case.node).node, role_of(rules.roles, activity).label]
    case.steps += 1


@step
def _agree_terms(rules: Rulebook, book: Book, case: CaseRow) -> None:
    settings = rules.settings
    start = attribute_of(book.facts, case, settings.start_attribute).time
    level = attribute_of(book.facts, case, settings.target_attribute).text
    target = role_of(rules.roles, level).target or settings.within
    carried = attribute_of(book.facts, case, settings.deadline_attribute).time
    sla.agree_terms(rules.shifts, case.clock, case.started if start == NO_TIME else start, target, carried)


@step
def _halts(clock: SlaClock, lifecycle: int, role: Role) -> bool:
    """Note what an event does to pauses and stops, and say whether either is in force."""
    if lifecycle == _COMPLETE:
        clock.paused = role.pauses
        clock.stopped = role.stops or (clock.stopped and role.ends)
    elif lifecycle == _START:
        clock.paused = clock.paused or role.pauses
        clock.stopped = clock.stopped and (role.stops or role.ends)
    return bool(clock.paused or clock.stopped)
