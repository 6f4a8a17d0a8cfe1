"""From a log to what predictors learn from: examples, validation cases, states and likely ends."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stream_app.cases.sla import MARKS
from stream_app.errors import InputError
from stream_app.forecast.state_index import StateIndex
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.system_file import read_system
from stream_app.process.times import NO_TIME
from stream_app.training.censoring import count_too_recent, with_likely_ends
from stream_app.training.examples import Examples, collect_examples
from stream_app.training.material import Material, matured, savable
from stream_app.training.recipes import Recipe
from stream_app.training.state_choice import choose_states
from stream_app.training.states import in_states, learn_states
from stream_app.training.timing import with_abandoning, with_rescoring
from stream_app.training.vocabulary import learn_vocabulary

FEWEST_CASES = 10
_FIT_SHARE, _LEAST_FIT_SHARE = 0.8, 0.6
_MOST_TIMERS = 300_000
_MOST_WATCHED_CASES = 10_000


def prepare(
    log: EventLog, process: Process, recipe: Recipe, seed: int = 0, validation: pl.Series | None = None
) -> Material:
    process = with_rescoring(process, log)
    supplied = read_system(process.states.file) if process.states.file else None
    abstraction = process.states.abstraction or recipe.abstraction
    horizon = process.states.horizon or recipe.horizon
    if supplied:
        abstraction, horizon = (
            (supplied.abstraction, supplied.horizon) if supplied.abstraction else ("sequence", 3)
        )
    case_ids = log.case_ids()
    examples = collect_examples(
        log,
        process,
        learn_vocabulary(log, process),
        StateIndex("sequence", 1, supplied=supplied),
        timer_share=min(1, _MOST_TIMERS / (MARKS * max(1, len(case_ids)))),
        seed=seed,
    )
    examples = examples.take(examples.moments["closed_at"] == NO_TIME)
    _require_finished_cases(examples, log, process)
    too_recent = count_too_recent(examples) if recipe.chooses and validation is None else 0
    if too_recent:
        examples = examples.take(examples.case < len(case_ids) - too_recent)
    held_out = _latest(examples) if validation is None else case_ids.is_in(validation.implode()).to_numpy()
    if held_out[examples.case].all() or not held_out[examples.case].any():
        raise InputError(f"{log.source}: expected cases both in and outside `validation`, found one kind")
    if recipe.chooses and not supplied:
        finished = examples.take(examples.of_case("ended") != NO_TIME)
        abstraction, horizon = choose_states(finished, held_out, process.states, recipe.min_cases)
    taught = examples if recipe.refits else examples.take(~held_out[examples.case])
    states = learn_states(taught, abstraction, horizon, recipe.min_cases, supplied)
    unfinished = int((examples.cases["ended"] == NO_TIME).sum())
    examples = with_likely_ends(in_states(examples, states), states, seed)
    process = with_abandoning(process, log, examples)
    return Material(process, states, examples, held_out, seed, unfinished=unfinished, too_recent=too_recent)


def watch(log: EventLog, material: Material, among: NDArray[np.bool_]) -> tuple[Examples, NDArray[np.bool_]]:
    """Of `among`, the cases that alerts can be judged on, and every moment at which they could be saved."""
    examples = material.examples
    judged = among & material.taught & matured(examples)
    if examples.timer_share == 1 or not judged.any():
        return savable(examples.take(judged[examples.case])), judged
    numbers = np.flatnonzero(judged)[:: judged.sum() // _MOST_WATCHED_CASES + 1].astype(np.int32)
    cases, vocabulary = log.of_cases(log.case_ids().gather(numbers)), examples.moments.vocabulary
    again = collect_examples(cases, material.process, vocabulary, material.states, until=examples.until)
    watched = replace(examples, moments=again.moments, case=numbers[again.case], timer_share=1)
    return savable(watched), np.isin(np.arange(len(judged)), numbers)


def _require_finished_cases(examples: Examples, log: EventLog, process: Process) -> None:
    found = len(np.unique(examples.case[examples.of_case("ended") != NO_TIME]))
    if found < FEWEST_CASES:
        ends = " or ".join(map(repr, process.cases.end_activities))
        raise InputError(
            f"{log.source}: expected at least {FEWEST_CASES} finished cases of two or more events, "
            f"found {found} among {len(examples.cases):,}" + (f"; a case finishes at {ends}" if ends else "")
        )


def _latest(examples: Examples) -> NDArray[np.bool_]:
    """The fifth of the cases that started last, or more if those are too young to judge alerts on."""
    cases = np.unique(examples.case)
    old_enough = cases[matured(examples)[cases]]
    first = cases[int(_FIT_SHARE * len(cases))]
    if len(old_enough):
        earlier = min(first, old_enough[int(_FIT_SHARE * len(old_enough))])
        first = max(earlier, cases[int(_LEAST_FIT_SHARE * len(cases))])
    held_out = np.zeros(len(examples.cases), np.bool_)
    held_out[first : cases[-1] + 1] = True
    return held_out
