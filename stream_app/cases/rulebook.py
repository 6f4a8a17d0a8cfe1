"""A process file and a vocabulary as tables, for the compiled rules."""

from typing import Annotated, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from stream_app.cases.symbols import Symbols
from stream_app.cases.working_time import Shifts, shifts_of
from stream_app.compiled.kernels import IntegerMatrix, Integers, step
from stream_app.compiled.rows import Flag, Row, Table, Text
from stream_app.forecast.moments import UNLISTED
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import UNSEEN, Vocabulary, codes_of
from stream_app.process.definition import Process
from stream_app.process.path import text_hash
from stream_app.process.times import HOUR
from stream_app.process.transition_system import OFF_MODEL, TransitionSystem, hand_drawn

_NEVER = 2**52  # later than any time, and exact as a Redis score


class Role(Row):
    """What a text means in this process."""

    # As an activity
    code: int
    ignored: Flag
    ends: Flag
    stops: Flag
    pauses: Flag
    decides: Text
    label: int
    """Its column in `Rulebook.moves`."""
    # As an attribute's name: one more than its position in `Rulebook.attributes`
    attribute: int
    # As an attribute's value
    target: int
    # As an outcome
    outcome: int
    unwanted: Flag
    # As a hand-drawn state: its row in `Rulebook.moves`
    node: int


class Attribute(Row):
    name: Text
    is_text: Flag
    is_time: Flag
    is_term: Flag
    """Whether it bears on the deadline."""
    column: int
    """Among a batch's texts, or else among its numbers."""
    place: int
    """Among a moment's values; negative if the model does not learn from it."""


class Settings(Row):
    seed: int
    settle: int
    keep_closed: int
    abandon_after: int
    first_idle: int
    has_sla: Flag
    within: int
    start_attribute: Text
    deadline_attribute: Text
    target_attribute: Text
    outcome_attribute: Text
    otherwise: Text
    is_drawn: Flag
    window: int
    """How many of the latest activities the states depend on; 0 for all."""
    categories: int
    """How many of a moment's values are codes."""


class Rulebook(NamedTuple):
    """Tables by symbol end with an entry for every text that the process and the model do not know."""

    settings: Settings
    roles: Table[Role]
    attributes: Table[Attribute]
    classes: Integers
    codes: Annotated[NDArray[np.uint16], types.uint16[:, ::1]]
    """By a category's place and a symbol."""
    moves: IntegerMatrix
    """The hand-drawn state that follows each state and activity."""
    shifts: Shifts


@step
def role_of(roles: Table[Role], symbol: int) -> Role:
    return roles[min(symbol, len(roles) - 1)]


def rulebook(process: Process, vocabulary: Vocabulary, states: StateIndex, symbols: Symbols) -> Rulebook:
    """Numbers every text that it names."""
    drawn = hand_drawn(states.supplied)
    meanings = _meanings(process, vocabulary, symbols) | _drawn_meanings(drawn)
    by_symbol = {field: {symbols[text]: n for text, n in told.items()} for field, told in meanings.items()}
    categories = [[symbols[value] for value in values] for values in vocabulary.categories.values()]
    settings, moves = _settings(process, vocabulary, states, symbols), _moves(drawn, symbols)
    roles, codes = (
        Role.table(len(symbols) + 1),
        np.full((len(categories), len(symbols) + 1), UNSEEN, np.uint16),
    )
    roles["code"][:], roles["outcome"][:] = UNSEEN, UNLISTED
    for field, numbers in by_symbol.items():
        roles[field][list(numbers)] = list(numbers.values())
    for place, values in enumerate(vocabulary.categories.values()):
        codes[place, categories[place]] = list(codes_of(values).values())
    classes = np.array([symbols[name] for name in vocabulary.classes], np.int64)
    attributes = _attributes(process, vocabulary, symbols)
    return Rulebook(settings, roles, attributes, classes, codes, moves, shifts_of(process))


def _meanings(process: Process, vocabulary: Vocabulary, symbols: Symbols) -> dict[str, dict[str, int]]:
    """For each field of a role, the texts that have it."""
    sla, outcome = process.sla, process.outcome
    deciding = outcome.activities if outcome else {}
    return {
        "code": vocabulary.activity_codes,
        "ignored": dict.fromkeys(process.states.ignore, True),
        "ends": dict.fromkeys(process.cases.end_activities, True),
        "stops": dict.fromkeys(sla.stop_at if sla else (), True),
        "pauses": dict.fromkeys(sla.pause_during if sla else (), True),
        "decides": {activity: symbols[name] for name, names in deciding.items() for activity in names},
        "attribute": {name: number for number, name in enumerate(process.carried, 1)},
        "target": sla.targets if sla else {},
        "outcome": {name: code for code, name in enumerate(vocabulary.classes)},
        "unwanted": dict.fromkeys(outcome.alert_on if outcome else (), True),
    }


def _drawn_meanings(drawn: TransitionSystem | None) -> dict[str, dict[str, int]]:
    if not drawn:
        return {}
    return {
        "node": {name: row for row, name in enumerate([*drawn.states, OFF_MODEL])},
        "label": {name: column for column, name in enumerate(drawn.activities, 1)},
    }


def _moves(drawn: TransitionSystem | None, symbols: Symbols) -> NDArray[np.int64]:
    """Row 0 is the initial state, and column 0 any activity that is not drawn."""
    if not drawn:
        return np.zeros((1, 1), np.int64)
    states, labels = [*drawn.states, OFF_MODEL], ["", *drawn.activities]
    return np.array([[symbols[drawn.follow(state, label)] for label in labels] for state in states])


def _settings(process: Process, vocabulary: Vocabulary, states: StateIndex, symbols: Symbols) -> Settings:
    cases, sla, outcome = process.cases, process.sla, process.outcome
    return Settings.of(
        seed=text_hash(process.name),
        settle=cases.settle,
        keep_closed=max(cases.keep_closed, cases.settle),
        abandon_after=cases.abandon_after or _NEVER,
        first_idle=cases.rescore_after or HOUR,
        has_sla=sla is not None,
        within=(sla and sla.within) or 0,
        start_attribute=symbols[sla and sla.start_attribute],
        deadline_attribute=symbols[sla and sla.deadline_attribute],
        target_attribute=symbols[sla and sla.by],
        outcome_attribute=symbols[outcome and outcome.attribute],
        otherwise=symbols[outcome and outcome.otherwise],
        is_drawn=hand_drawn(states.supplied) is not None,
        window=states.window,
        categories=len(vocabulary.categories),
    )


def _attributes(process: Process, vocabulary: Vocabulary, symbols: Symbols) -> Table[Attribute]:
    sla, places = process.sla, {name: place for place, name in enumerate(vocabulary.attributes)}
    terms = (sla.start_attribute, sla.deadline_attribute, sla.by) if sla else ()
    table, columns = Attribute.table(len(process.carried)), [0, 0]
    for number, (name, kind) in enumerate(process.carried.items()):
        attribute, is_text = table[number], kind == "text"
        attribute.name, attribute.is_text, attribute.is_time = symbols[name], is_text, kind == "time"
        attribute.is_term, attribute.column, attribute.place = (
            name in terms,
            columns[is_text],
            places.get(name, -1),
        )
        columns[is_text] += 1
    return table
