"""Training examples: the moments that the engine would score, with how each case turned out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import Any, Self, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stream_app.engine.fold import Fold, Folded, Tracker
from stream_app.engine.records import Record, Watch
from stream_app.engine.wire import EventReader
from stream_app.errors import InputError
from stream_app.forecast.moments import STOPPED, TIMER, Moments
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE, Event
from stream_app.process.process_file import amended
from stream_app.process.times import LONGEST_DURATION, NO_TIME, SECOND, format_duration
from stream_app.process.transition_system import Trace
from stream_app.progress import task
from stream_app.replay.encoding import event_values

UNKNOWN = -1
_CASES_PER_FOLD = 2_000

CASE_TYPE = np.dtype(
    [
        ("started", "i8"),
        ("last", "i8"),  # its last event
        ("ended", "i8"),  # its last end; NO_TIME if it is unfinished
        ("events", "i8"),
        ("deadline", "i8"),  # the final one; NO_TIME without an SLA
        ("allowed", "i8"),
        ("late", "i1"),  # 1, 0 or UNKNOWN
        ("outcome", "i2"),  # as in a moment
        ("trace", "i4"),  # position in `Examples.traces`
    ]
)


@dataclass(frozen=True)
class Examples:
    """Moments are grouped by case, in time order; cases are in the order of their first events."""

    moments: Moments
    case: NDArray[np.int32]
    """Each moment's row in `cases`."""
    cases: NDArray[np.void]
    traces: list[Trace]
    """The distinct paths of the cases. A moment's own is the first `steps` of its case's."""
    until: int
    """When the log was cut: unfinished cases are known to last at least this long."""
    timer_share: float

    def __len__(self) -> int:
        return len(self.case)

    def take(self, which: NDArray[Any] | slice) -> Self:
        return replace(self, moments=self.moments.take(which), case=self.case[which])

    def of_case(self, column: str) -> NDArray[Any]:
        """A column of `cases`, for each moment."""
        return self.cases[column][self.case]

    @property
    def remaining(self) -> NDArray[np.float64]:
        """Seconds to the case's last end; NaN if it is unfinished."""
        ended = self.of_case("ended")
        return np.where(ended == NO_TIME, np.nan, np.maximum(ended - self.moments["as_of"], 0) / SECOND)


def collect_examples(
    log: EventLog,
    process: Process,
    vocabulary: Vocabulary,
    states: StateIndex,
    *,
    until: int | None = None,
    timer_share: float = 1.0,
    probe_every: int | None = None,
    seed: int = 0,
) -> Examples:
    """A moment for every event, a random `timer_share` of the timers and, on request, for every open case
    at each multiple of `probe_every`. Unfinished cases wait until `until`, by default the log's last event.
    """
    forever = format_duration(LONGEST_DURATION)
    # One case id is one case here: deleting it would cut its true remaining time short.
    process = amended(process, cases={"keep_closed": forever, "abandon_after": forever})
    tracker = Tracker(process, vocabulary, states)
    end = int(log.events["timestamp"].to_numpy().max(initial=NO_TIME)) if until is None else until
    random = np.random.default_rng(seed)
    traces: dict[Trace, int] = {}
    rows, owners, cases = [np.empty(0, tracker.row_type)], [np.empty(0, np.int32)], [np.empty(0, CASE_TYPE)]
    with task("Collecting examples", total=log.events.height) as advance:
        for histories in _histories(log, process):
            fold = Fold(tracker)
            folded = _follow(fold, histories, end, probe_every, log.source)
            moments, first = folded.moments, sum(map(len, cases))
            cases.append(_summaries(fold, folded))
            cases[-1]["trace"] = [traces.setdefault(_trace(each, process), len(traces)) for each in histories]
            kept = (moments["trigger"] != TIMER) | (random.random(len(moments)) < timer_share)
            rows.append(moments.rows[kept])
            owners.append((first + folded.subjects["case"][kept] - 1).astype(np.int32))
            advance(sum(map(len, histories)))
    all_moments = Moments(np.concatenate(rows), vocabulary)
    return Examples(
        all_moments, np.concatenate(owners), np.concatenate(cases), list(traces), end, timer_share
    )


def _histories(log: EventLog, process: Process) -> Iterator[list[list[Event]]]:
    """Each case's events, a few thousand cases at a time."""
    reader = EventReader(process)
    first_row = pl.col("row").min().over("case_id")
    events = log.events.with_row_index("row").sort(first_row, "row")
    starts = np.flatnonzero(events["case_id"].is_first_distinct().to_numpy())[::_CASES_PER_FOLD].tolist()
    for start, stop in zip(starts, [*starts[1:], events.height], strict=False):
        read, refused = reader.read_all(event_values(events[start:stop], process))
        for place, error in refused.items():
            raise InputError(f"{log.source}: case {events['case_id'][start + place]!r}: {error}")
        yield [list(history) for _, history in groupby(read, attrgetter("case_id"))]


def _follow(
    fold: Fold, histories: list[list[Event]], until: int, probe_every: int | None, source: str
) -> Folded:
    records = [record for events in histories for record in _watched(events, until, probe_every)]
    batch = fold.batch()
    batch.add(records)
    folded = fold.take(batch)
    for place, error in folded.rejected:
        raise InputError(f"{source}: case {cast(Event, records[place]).case_id!r}: {error}")
    return folded


def _watched(events: list[Event], until: int, probe_every: int | None) -> list[Record]:
    case_id = events[0].case_id
    if probe_every is None:
        return [*events, Watch(case_id, until, until, 0)]
    records: list[Record] = []
    for event, following in zip(events, [*(event.timestamp for event in events[1:]), until], strict=True):
        records += (
            event,
            Watch(case_id, following, event.timestamp + -event.timestamp % probe_every, probe_every),
        )
    return records


def _trace(events: list[Event], process: Process) -> Trace:
    ignore = process.states.ignore
    return tuple([e.activity for e in events if e.lifecycle == COMPLETE and e.activity not in ignore])


def _summaries(fold: Fold, folded: Folded) -> NDArray[np.void]:
    """A new fold gives its cases the rows from 1, in the order of their first events."""
    book = fold.cases.book()
    rows = book.cases[1 : book.used.cases + 1]
    latest, cases = folded.moments.rows[rows["latest_moment"]], np.zeros(len(rows), CASE_TYPE)
    for name, column in (("ended", "closed_at"), ("events", "seq")):
        cases[name] = latest[column]
    for name in ("started", "last", "allowed", "outcome"):
        cases[name] = latest[name]
    cases["deadline"] = rows["clock"]["deadline"]
    cases["late"] = np.where(latest["overdue"] | (latest["phase"] == STOPPED), latest["overdue"], UNKNOWN)
    return cases
