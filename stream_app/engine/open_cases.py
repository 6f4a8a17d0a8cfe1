"""Which cases a history leaves open. It needs no model."""

from collections.abc import Sequence

from stream_app.engine.fold import Fold, Tracker
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.definition import Process
from stream_app.process.event import Event
from stream_app.process.process_file import amended
from stream_app.process.times import LONGEST_DURATION, NO_TIME, format_duration

_EVENTS_PER_FOLD = 10_000


def open_since(process: Process, events: Sequence[Event]) -> dict[str, int]:
    """When each open case started. An id that comes back after `keep_closed` starts a new case."""
    patient = amended(process, cases={"abandon_after": format_duration(LONGEST_DURATION)})
    fold = Fold(Tracker(patient, Vocabulary((), {}, (), ()), StateIndex("sequence", 1)))
    for start in range(0, len(events), _EVENTS_PER_FOLD):
        batch = fold.batch()
        batch.add(events[start : start + _EVENTS_PER_FOLD])
        fold.take(batch)
    book = fold.cases.book()
    rows = book.symbols["case"][book.symbols["case"] != 0]
    rows = rows[book.cases["closed_at"][rows] == NO_TIME]
    case_ids = map(fold.cases.texts.__getitem__, book.cases["id"][rows].tolist())
    return dict(zip(case_ids, book.cases["started"][rows].tolist(), strict=True))
