"""Making up for the end of the log, which cuts the slow ones among recent cases short.

Unfinished cases get a likely end, so that every predictor can learn from them. Dropping them would leave
only the quick ones, and ending them at their last event would make them quick. Each gets a draw from the
Nelson-Aalen estimate for cases that were as long silent in the same state, on condition that it lasts beyond
the end of the log. As in a period life table, the rates are those of the latest stretch of time: many exports
hold old cases only because they ended lately, and would make it seem that none ends young.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import UNDECIDED
from stream_app.forecast.predictors import Floats
from stream_app.forecast.state_index import GLOBAL_HEAD, StateIndex
from stream_app.process.times import NO_TIME, SECOND
from stream_app.training.average import members, outcome_rates
from stream_app.training.examples import Examples
from stream_app.training.material import events_of, silences

_FEWEST_ENDS = 10
_ENDS_IN_PERIOD, _FEWEST_ENDS_IN_PERIOD = 0.5, 200
_LONG = 0.8  # the quantile of durations that a case must have had time for
_FEW_UNFINISHED = 0.05


def count_too_recent(examples: Examples) -> int:
    """How many of the newest cases had no time to be slow, unless the log has the open ones too."""
    cases = examples.cases
    finished = cases["ended"] != NO_TIME
    durations = (cases["ended"] - cases["started"])[finished]
    recent = cases["started"] > examples.until - np.quantile(durations, _LONG)
    if np.count_nonzero(recent & ~finished) > _FEW_UNFINISHED * np.count_nonzero(recent):
        return 0
    usable = np.unique(examples.case[finished[examples.case]])
    last_kept = usable[min(len(usable) - 1, max(_FEWEST_ENDS, len(usable) // 2))]
    return int(np.count_nonzero(recent[last_kept + 1 :]))


def with_likely_ends(examples: Examples, states: StateIndex, seed: int) -> Examples:
    """`examples` are moments of open cases, placed in `states`."""
    unfinished = examples.cases["ended"] == NO_TIME
    if not unfinished.any():
        return examples
    cases, random = examples.cases.copy(), np.random.default_rng(seed)
    cases["ended"][unfinished] = np.maximum(examples.until, cases["last"][unfinished])
    events = events_of(replace(examples, cases=cases))
    latest = np.flatnonzero((np.diff(events.case, append=-1) != 0) & unfinished[events.case])
    further = _further_seconds(events, ~unfinished[events.case], latest, states, random)
    cases["ended"][events.case[latest]] += (further * SECOND).astype(np.int64)
    if examples.moments.vocabulary.classes:
        waiting = events.take(latest[events.of_case("outcome")[latest] == UNDECIDED])
        rates = outcome_rates(events.take(~unfinished[events.case]), states).rates[waiting.moments["head"]]
        cases["outcome"][waiting.case] = random.multinomial(1, rates).argmax(axis=1)
    return replace(examples, cases=cases)


def _further_seconds(
    events: Examples,
    finished: NDArray[np.bool_],
    latest: NDArray[np.intp],
    states: StateIndex,
    random: np.random.Generator,
) -> Floats:
    """How long after the log's end each case ends, of which `latest` is the latest event."""
    seen, gaps = events.remaining, silences(events)
    entered = np.maximum(_period_start(events, finished) - events.moments["as_of"], 0) / SECOND
    by_head = [rows[seen[rows] >= entered[rows]] for rows in members(events, states)]
    by_head = [rows[np.lexsort((~finished[rows], seen[rows]))] for rows in by_head]
    idle = seen[latest]
    floors = np.where(idle < 1, 0, 2 ** np.floor(np.log2(np.maximum(idle, 1))))
    kinds, kind = np.unique(
        np.column_stack([events.moments["head"][latest], floors]), axis=0, return_inverse=True
    )
    times = np.empty(len(latest))
    for number, (head, floor) in enumerate(kinds):
        own, everyone = by_head[int(head)], by_head[GLOBAL_HEAD]
        for peers in (own[gaps[own] >= floor], own, everyone):
            if np.count_nonzero(finished[peers] & (seen[peers] >= floor)) >= _FEWEST_ENDS:
                break
        alike = kind == number
        times[alike] = _draw(entered[peers], seen[peers], finished[peers], idle[alike], random)
    return times - idle


def _period_start(events: Examples, finished: NDArray[np.bool_]) -> int:
    """Just before the latest half of the ends."""
    ends = np.sort(events.cases["ended"][np.unique(events.case[finished])])
    counted = max(_FEWEST_ENDS_IN_PERIOD, int(_ENDS_IN_PERIOD * len(ends)))
    return int(ends[-counted] if counted < len(ends) else ends[0]) - 1


def _draw(
    entered: Floats, times: Floats, ended: NDArray[np.bool_], floors: Floats, random: np.random.Generator
) -> Floats:
    """Each peer was watched from `entered` to its time; `times` rise.

    A draw that outlasts every end gets up to twice the longest.
    """
    watched = np.sort(entered).searchsorted(times, side="right") - np.arange(len(times))
    hazard = np.concatenate([[0], np.cumsum(ended / watched)])
    passed = times.searchsorted(floors)
    places = np.maximum(
        hazard[1:].searchsorted(hazard[passed] + random.exponential(size=len(floors))), passed
    )
    beyond = np.maximum(times[ended].max(initial=0), floors) * (1 + random.random(len(floors)))
    drawn: Floats = np.where(places < len(times), times[np.minimum(places, len(times) - 1)], beyond)
    return drawn
