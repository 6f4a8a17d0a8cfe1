"""From a log to a model."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from stream_app.errors import InputError
from stream_app.forecast.bundle import versioned
from stream_app.forecast.model import Model
from stream_app.forecast.predictors import PointPredictor
from stream_app.forecast.state_index import StateIndex
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.system_file import read_system
from stream_app.process.times import NO_TIME
from stream_app.process.transition_system import mine
from stream_app.progress import task
from stream_app.training.examples import collect_examples
from stream_app.training.material import Material, events_of
from stream_app.training.ranged import with_range
from stream_app.training.recipes import OUTCOME_PREDICTORS, TIME_PREDICTORS, recipe_named
from stream_app.training.states import in_states, learn_states
from stream_app.training.timing import with_abandoning, with_rescoring
from stream_app.training.vocabulary import learn_vocabulary


def train(
    log: EventLog,
    process: Process,
    predictor: str = "auto",
    outcome_predictor: str | None = None,
    seed: int = 0,
    *,
    validation: pl.Series | None = None,
    options: Mapping[str, Any] | None = None,
) -> Model:
    """`validation` names the cases of `log` to hold out; by default the fifth that started last."""
    recipe = recipe_named(predictor, TIME_PREDICTORS)
    outcome_recipe = recipe_named(outcome_predictor or "boosted", OUTCOME_PREDICTORS)
    fit_time = recipe.load()
    process = with_rescoring(process, log)
    vocabulary = learn_vocabulary(log, process)
    abstraction, horizon = (
        process.states.abstraction or recipe.abstraction,
        process.states.horizon or recipe.horizon,
    )
    supplied = read_system(process.states.file) if process.states.file else None
    if supplied:
        abstraction, horizon = (
            (supplied.abstraction, supplied.horizon) if supplied.abstraction else ("sequence", 3)
        )
    examples = collect_examples(
        log, process, vocabulary, StateIndex(abstraction, horizon, supplied=supplied), timer_share=0
    )
    process = with_abandoning(process, log, examples)
    examples = examples.take(
        (examples.moments["closed_at"] == NO_TIME) & (examples.of_case("ended") != NO_TIME)
    )
    count = len(examples.cases)
    held_out = np.arange(count) >= 0.8 * count
    if validation is not None:
        held_out = log.case_ids().is_in(validation.implode()).to_numpy()
    if len(np.unique(held_out[examples.case])) < 2:
        raise InputError(f"{log.source}: expected more finished cases")
    states = learn_states(
        examples.take(~held_out[examples.case]), abstraction, horizon, recipe.min_cases, supplied
    )
    material = Material(process, states, in_states(examples, states), held_out, seed, options or {})
    with task(f"Fitting {predictor}"):
        time = fit_time(material)
        if isinstance(time, PointPredictor):
            time = with_range(time, events_of(material.validation))
        outcome = outcome_recipe.load()(material) if process.outcome else None
    variants = Counter(examples.traces[trace] for trace in examples.cases["trace"].tolist())
    model = Model(
        process, vocabulary, states, supplied or mine(variants, abstraction, horizon), time, outcome
    )
    return versioned(replace(model, metrics={"predictor": predictor, "choices": material.notes}))
