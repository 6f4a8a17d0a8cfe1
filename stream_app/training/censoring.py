"""Giving unfinished cases a likely end, so that every predictor can learn from them.

Dropping them would leave only the quick ones among recent cases, and ending them at their last event would
make them quick. Each gets a draw from the Kaplan-Meier estimate for cases that were as long silent in the
same state, on condition that it lasts beyond the end of the log.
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
    by_head = [rows[np.lexsort((~finished[rows], seen[rows]))] for rows in members(events, states)]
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
        times[alike] = _draw(seen[peers], finished[peers], idle[alike], random)
    return times - idle


def _draw(times: Floats, ended: NDArray[np.bool_], floors: Floats, random: np.random.Generator) -> Floats:
    """`times` rise. A draw that outlasts them all gets up to twice the longest."""
    surviving = np.concatenate([[1], np.cumprod(1 - ended / np.arange(len(times), 0, -1))])
    passed = times.searchsorted(floors)
    places = np.maximum(
        (-surviving[1:]).searchsorted(-surviving[passed] * random.random(len(floors))), passed
    )
    beyond = np.maximum(times[-1], floors) * (1 + random.random(len(floors)))
    return np.where(places < len(times), times[np.minimum(places, len(times) - 1)], beyond)
