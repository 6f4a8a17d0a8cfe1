"""Leaving each case's latest prediction with the case, and listing what the store must now change."""

from stream_app.cases.casebook import Casebook
from stream_app.cases.layout import (
    BREACHED,
    CHANCES,
    CLOSED,
    ON_TRACK,
    OUTCOME,
    RESOLVED,
    SLA,
    Book,
    CaseRow,
    add_fact,
    find_fact,
    in_parts,
)
from stream_app.cases.packing import pack
from stream_app.cases.rulebook import Rulebook
from stream_app.compiled.kernels import FloatMatrix, Floats, kernel, step
from stream_app.compiled.rows import Table
from stream_app.engine.changes import Changed, Changes, census_group
from stream_app.engine.fold import Folded
from stream_app.engine.notes import FixedParts, Subject, fixed_parts
from stream_app.engine.predictions import NO_CHANCES, NO_RISKS
from stream_app.forecast.model import Forecast, Model
from stream_app.process.times import NO_TIME


def note_outlooks(
    cases: Casebook, rules: Rulebook, folded: Folded, forecast: Forecast, model: Model
) -> Changes:
    count = len(folded.subjects)
    book, changed = cases.book(more_facts=count * len(rules.classes)), Changed.table(count)
    breach = NO_RISKS if forecast.breach is None else forecast.breach
    chances = NO_CHANCES if forecast.outcome is None else forecast.outcome
    unwanted = NO_RISKS if forecast.outcome is None else model.unwanted(forecast.outcome)
    moments = fixed_parts(folded.moments.rows)
    count = _note(
        rules, book, folded.subjects, moments, forecast.remaining, breach, chances, unwanted, changed
    )
    return Changes(changed[:count], *pack(book, changed["case"][:count].copy()), cases.texts)


@step
def _standing(rules: Rulebook, case: CaseRow, is_late: bool) -> int:
    """The SLA's status. In a process without one, the outcome's."""
    if case.closed_at != NO_TIME:
        return CLOSED
    if is_late:  # even if its clock has stopped, which resolves the alert
        return BREACHED
    status = case.alerts[SLA if rules.settings.has_sla else OUTCOME].status
    return ON_TRACK if status == RESOLVED else status


@step
def _note_chances(rules: Rulebook, book: Book, case: CaseRow, chances: FloatMatrix, place: int) -> None:
    link = case.chains[CHANCES]
    while link:
        book.facts[link].number, link = 0, book.facts[link].next
    for code in range(chances.shape[1]):
        name = rules.classes[code]
        link = find_fact(book.facts, case, CHANCES, name) or add_fact(
            book.facts, book.used, case, CHANCES, name
        )
        book.facts[link].number = 1 + in_parts(chances[place, code])


@kernel
def _note(
    rules: Rulebook,
    book: Book,
    subjects: Table[Subject],
    moments: FixedParts,
    remaining: FloatMatrix,
    breach: Floats,
    chances: FloatMatrix,
    unwanted: Floats,
    changed: Table[Changed],
) -> int:
    count = 0
    for place in range(len(subjects)):
        subject = subjects[place]
        case = book.cases[subject.case]
        if case.latest_moment != place or book.symbols[case.id].case != subject.case:
            continue
        outlook, change, count = case.outlook, changed[count], count + 1
        change.left = census_group(outlook)
        outlook.standing, outlook.state, outlook.basis = (
            _standing(rules, case, moments[place].overdue),
            subject.state,
            subject.basis,
        )
        outlook.p10, outlook.p50, outlook.p90 = remaining[place, 0], remaining[place, 1], remaining[place, 2]
        outlook.deadline = moments[place].deadline
        risks = unwanted if outlook.deadline == NO_TIME else breach
        outlook.risk = in_parts(risks[place]) if len(risks) else 0
        _note_chances(rules, book, case, chances, place)
        change.case, change.case_id, change.due, change.joined = (
            subject.case,
            case.id,
            case.due,
            census_group(outlook),
        )
        change.standing, change.risk = outlook.standing, outlook.risk
        change.urgency = case.started if outlook.deadline == NO_TIME else outlook.deadline
    return count
