"""Training examples: the moments that the engine would score, with how each case turned out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stream_app.engine.fold import Fold, Tracker
from stream_app.engine.wire import EventReader
from stream_app.errors import InputError
from stream_app.forecast.moments import TIMER, UNDECIDED, UNLISTED, Moments
from stream_app.forecast.profile import Profile
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.logs.event_log import EventLog
from stream_app.process.case import Case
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
    rows, owners, cases = [np.empty(0, tracker.row_type)], [np.empty(0, np.int32)], []
    with task("Collecting examples", total=log.events.height) as advance:
        for histories in _histories(log, process):
            profiles: dict[str, Profile] = {}
            fold = Fold(tracker, profiles)
            ends = []
            for events in histories:
                _follow(fold, events, end, probe_every)
                if fold.rejected:
                    raise InputError(f"{log.source}: case {events[0].case_id!r}: {fold.rejected[0][1]}")
                trace = traces.setdefault(_trace(events, process), len(traces))
                cases.append(_summary(profiles[events[0].case_id].case, tracker, trace))
                ends.append(len(fold.subjects))
            moments = fold.moments()
            numbers = np.arange(len(cases) - len(ends), len(cases), dtype=np.int32)
            kept = (moments["trigger"] != TIMER) | (random.random(len(moments)) < timer_share)
            rows.append(moments.rows[kept])
            owners.append(numbers.repeat(np.diff(ends, prepend=0))[kept])
            advance(sum(map(len, histories)))
    all_moments = Moments(np.concatenate(rows), vocabulary)
    return Examples(
        all_moments, np.concatenate(owners), np.array(cases, CASE_TYPE), list(traces), end, timer_share
    )


def _histories(log: EventLog, process: Process) -> Iterator[list[list[Event]]]:
    """Each case's events, a few thousand cases at a time."""
    read = EventReader(process).read
    first_row = pl.col("row").min().over("case_id")
    events = log.events.with_row_index("row").sort(first_row, "row")
    starts = np.flatnonzero(events["case_id"].is_first_distinct().to_numpy())[::_CASES_PER_FOLD].tolist()
    for start, stop in zip(starts, [*starts[1:], events.height], strict=False):
        values = event_values(events[start:stop], process)
        yield [list(history) for _, history in groupby(map(read, values), attrgetter("case_id"))]


def _follow(fold: Fold, events: list[Event], until: int, probe_every: int | None) -> None:
    case_id = events[0].case_id
    if probe_every is None:
        fold.take(events)
    else:
        for event, following in zip(events, [*(event.timestamp for event in events[1:]), until], strict=True):
            fold.take([event])
            for time in range(event.timestamp + -event.timestamp % probe_every, following, probe_every):
                if not fold.probe(case_id, time):
                    break
    fold.wake(case_id, until)


def _trace(events: list[Event], process: Process) -> Trace:
    ignore = process.states.ignore
    return tuple([e.activity for e in events if e.lifecycle == COMPLETE and e.activity not in ignore])


def _summary(case: Case, tracker: Tracker, trace: int) -> tuple[int, ...]:
    deadline, allowed, late = NO_TIME, 0, UNKNOWN
    if (clock := case.clock) and clock.deadline is not None:
        deadline, allowed = clock.deadline, clock.allowed
        if clock.overdue or clock.stopped or case.closed_at is not None:
            late = clock.overdue
    known = tracker.rules.known_outcome(case)
    outcome = UNDECIDED if known is None else tracker.outcome_codes.get(known, UNLISTED)
    ended = NO_TIME if case.closed_at is None else case.closed_at
    return case.started, case.last, ended, case.seq, deadline, allowed, late, outcome, trace
