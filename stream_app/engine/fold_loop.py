"""The fold's inner loop. Each turn does one thing: it fires one timer, or carries out one order.

It returns whenever it needs Python, and goes on from `Progress` when it is called again.
"""

from stream_app.cases import rules as case_rules
from stream_app.cases.attributes import Given
from stream_app.cases.layout import Book, CaseRow
from stream_app.cases.rulebook import Rulebook
from stream_app.compiled.kernels import FloatMatrix, IntegerMatrix, kernel, step
from stream_app.compiled.rows import Flag, Instant, Row, Table
from stream_app.engine.batch import (
    BACKFILL,
    CATCH_UP,
    EVENT,
    FORGET,
    PAST_EVENT,
    REFUSED,
    TICK,
    WAKE,
    WATCH,
    Order,
)
from stream_app.engine.notes import CountParts, FixedParts, Note, Subject, ValueParts, write_note
from stream_app.engine.positions import PLACES, Position, position_key
from stream_app.forecast import moments as triggers
from stream_app.process.times import NO_TIME

# Why it returned. Any other value is the row of a case whose state needs a name.
DONE, FULL = 0, -1
_NO_MOMENT = -1


class Progress(Row):
    turn: int
    """The orders are gone through twice: the second time only fires the timers that the clock has reached."""
    clock: Instant
    noted: int
    located: int
    deleted: int
    refused: int


class Deletion(Row):
    case: int
    abandoned: Flag


@step
def _timers_before(case: CaseRow, order: Order, kind: int, clock: int) -> int:
    """A case's timers that are due strictly before this fire ahead of the order."""
    if kind >= PAST_EVENT:
        return NO_TIME
    if kind == WATCH:
        return min(order.event.time, order.until)
    # A repeat moves no time on, but the clock may have deleted its case.
    if kind == EVENT and not case_rules.is_repeat(case, order.event):
        return max(order.event.time, clock)
    return clock


@step
def _delete(book: Book, row: int, abandoned: bool, deletions: Table[Deletion], progress: Progress) -> None:
    book.symbols[book.cases[row].id].case = 0
    deletions[progress.deleted].case, deletions[progress.deleted].abandoned = row, abandoned
    progress.deleted += 1


@step
def _take_event(rules: Rulebook, book: Book, order: Order, given: Given, progress: Progress) -> int:
    event = order.event
    case = book.cases[book.symbols[event.case_id].case or case_rules.open_case(rules, book, event)]
    if case_rules.is_repeat(case, event):
        return _NO_MOMENT
    if not case_rules.has_room_for(rules, book, case, event):
        order.kind, progress.refused = REFUSED, progress.refused + 1
        return _NO_MOMENT
    case_rules.apply(rules, book, case, event, given, max(event.time, order.until, progress.clock))
    return triggers.EVENT if order.kind == EVENT else _NO_MOMENT


@step
def _turn(
    rules: Rulebook,
    book: Book,
    order: Order,
    kind: int,
    given: Given,
    deletions: Table[Deletion],
    progress: Progress,
) -> int:
    """Returns the trigger of the moment that the order's case is now owed, if any."""
    row = book.symbols[order.event.case_id].case
    case = book.cases[row]
    if row and case.due < _timers_before(case, order, kind, progress.clock):
        if case.due >= case_rules.expiry(rules.settings, case):
            _delete(book, row, case.closed_at == NO_TIME, deletions, progress)
            return _NO_MOMENT
        case_rules.wait(rules, case, case.due)
        return triggers.TIMER
    if kind == WATCH and row and order.event.time < order.until and case.closed_at == NO_TIME:
        case_rules.wait(rules, case, order.event.time)
        order.event.time += order.span
        return triggers.PROBE
    progress.turn += 1
    if kind in (EVENT, PAST_EVENT):
        return _take_event(rules, book, order, given, progress)
    if kind == CATCH_UP:
        case_rules.wait(rules, case, max(order.until, progress.clock, case.as_of))
        return triggers.PROBE
    if kind == TICK:
        progress.clock = max(progress.clock, order.event.time)
    elif kind == FORGET and row:
        _delete(book, row, False, deletions, progress)
    elif kind == BACKFILL and row:
        progress.turn += order.span
    return _NO_MOMENT


@kernel
def follow_orders(
    rules: Rulebook,
    book: Book,
    positions: Table[Position],
    orders: Table[Order],
    texts: IntegerMatrix,
    numbers: FloatMatrix,
    subjects: Table[Subject],
    moments: FixedParts,
    counts: CountParts,
    values: ValueParts,
    deletions: Table[Deletion],
    progress: Progress,
) -> tuple[int, int, int, int, int, int]:
    """Returns why it stopped, the key of an unnamed state, and its progress from the clock on."""
    while True:
        at, halt, key = progress.noted, DONE, 0
        if progress.located < at:
            subject = subjects[at - 1]
            key = position_key(rules.settings, book.cases[subject.case])
            position = positions[key % PLACES]
            if position.key != key:
                halt = subject.case
                break
            subject.state, subject.basis, moments[at - 1].head = position.state, position.basis, position.head
            progress.located = at
        if progress.turn >= 2 * len(orders):
            break
        if at == len(subjects):
            halt = FULL
            break
        place = progress.turn % len(orders)
        order, given = orders[place], Given(texts[place], numbers[place])
        kind = order.kind if progress.turn < len(orders) else WAKE
        trigger = _turn(rules, book, order, kind, given, deletions, progress)
        if trigger != _NO_MOMENT:
            row = book.symbols[order.event.case_id].case
            write_note(rules, book, row, trigger, Note(subjects[at], moments[at], counts[at], values[at]))
            book.cases[row].latest_moment, progress.noted = at, at + 1
    return halt, key, progress.clock, progress.noted, progress.deleted, progress.refused
