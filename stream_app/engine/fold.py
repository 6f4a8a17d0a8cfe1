"""Folding records into cases, noting a moment wherever a prediction is owed. Training folds here too."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.cases.casebook import Casebook
from stream_app.cases.rulebook import rulebook
from stream_app.cases.symbols import Symbols
from stream_app.compiled.rows import Table, with_room
from stream_app.engine.batch import PAST_EVENT, REFUSED, Batch, Order
from stream_app.engine.fold_loop import DONE, FULL, Deletion, Progress, follow_orders
from stream_app.engine.notes import Subject, fixed_parts
from stream_app.engine.positions import PLACES, Position, name_position
from stream_app.engine.records import BadRecordError, too_many_activities
from stream_app.forecast.moments import Moments, row_type
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.definition import Process
from stream_app.process.times import NO_TIME


class Folded(NamedTuple):
    clock: int
    moments: Moments
    subjects: Table[Subject]
    """One for each moment."""
    deletions: Table[Deletion]
    rejected: list[tuple[int, BadRecordError]]
    """Positions among the batch's records."""


class Tracker:
    """What every fold under one model shares."""

    def __init__(self, process: Process, vocabulary: Vocabulary, states: StateIndex) -> None:
        self.vocabulary, self.states = vocabulary, states
        self.is_text = [kind == "text" for kind in process.carried.values()]
        self.known = Symbols()
        self.rules = rulebook(process, vocabulary, states, self.known)
        self.row_type = row_type(vocabulary)


class Fold:
    """Some cases in memory, and the means to move them on."""

    def __init__(self, tracker: Tracker) -> None:
        self.cases = Casebook(tracker.known.texts)
        self._tracker = tracker
        self._positions = Position.table(PLACES)

    def batch(self) -> Batch:
        return Batch(self.cases, self._tracker.is_text)

    def take(self, batch: Batch, clock: int = NO_TIME) -> Folded:
        """Every existing case that the batch names must be in memory."""
        tracker, given = self._tracker, batch.tables()
        orders = given[0]
        book = self.cases.book(len(orders), len(orders) * (1 + len(tracker.rules.attributes)))
        rows, subjects = np.zeros(2 * len(orders) + 4, tracker.row_type), Subject.table(2 * len(orders) + 4)
        deletions, progress = Deletion.table(2 * len(orders)), Progress.of(clock=clock)
        parts = _parts(rows)
        while True:
            halt, detail, clock, noted, deleted, refused = follow_orders(
                tracker.rules, book, self._positions, *given, subjects, *parts, deletions, progress
            )
            if halt == DONE:
                moments = Moments(rows[:noted], tracker.vocabulary)
                return Folded(
                    clock, moments, subjects[:noted], deletions[:deleted], _rejected(orders, refused)
                )
            if halt == FULL:
                rows, subjects = with_room(rows, noted, 1), with_room(subjects, noted, 1)
                parts = _parts(rows)
            else:
                name_position(self._positions, detail, halt, book, self.cases.symbols, tracker.states)


def _parts(rows: NDArray[np.void]) -> tuple[NDArray[np.void], NDArray[np.uint8], NDArray[np.float32]]:
    return fixed_parts(rows), rows["counts"], rows["values"]


def _rejected(orders: Table[Order], count: int) -> list[tuple[int, BadRecordError]]:
    if not count:
        return []
    kinds = orders["kind"][orders["kind"] < PAST_EVENT]
    return [(place, too_many_activities()) for place in np.flatnonzero(kinds == REFUSED).tolist()]
