"""From a log to a model."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from stream_app.errors import InputError
from stream_app.forecast.bundle import versioned
from stream_app.forecast.model import Model
from stream_app.forecast.predictors import PointPredictor
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.transition_system import TransitionSystem, mine
from stream_app.progress import task
from stream_app.training.material import Material, Refitted, events_of
from stream_app.training.norms import learn_norms
from stream_app.training.preparation import prepare
from stream_app.training.ranged import with_range
from stream_app.training.recipes import OUTCOME_PREDICTORS, TIME_PREDICTORS, recipe_named
from stream_app.training.validation import validate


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
    if outcome_predictor and not process.outcome:
        raise InputError(f"the outcome predictor {outcome_predictor!r} needs [outcome] in the process file")
    outcome_predictor = outcome_predictor or ("average" if predictor == "average" else "boosted")
    recipe = recipe_named(predictor, TIME_PREDICTORS)
    fit_time = recipe.load()
    fit_outcome = recipe_named(outcome_predictor, OUTCOME_PREDICTORS).load() if process.outcome else None
    material = replace(prepare(log, process, recipe, seed, validation), options=options or {})
    with task(f"Fitting {predictor}"):
        time = _both(fit_time(material), material)
        outcome = _both(fit_outcome(material) if fit_outcome else None, material)
    examples = material.examples
    norms = learn_norms(events_of(examples), material.states)
    trial = Model(
        material.process,
        examples.moments.vocabulary,
        material.states,
        _system(material),
        time.trial,
        outcome.trial,
        norms,
    )
    alarms, metrics = validate(trial, material, log, time.rehearsed_breach)
    facts = {
        "predictor": predictor,
        "outcome_predictor": outcome_predictor if process.outcome else None,
        "seed": seed,
        "cases": len(examples.cases),
        "unfinished_cases": material.unfinished,
        "too_recent_cases": material.too_recent,
        "events": log.events.height,
        "choices": material.notes,
    }
    return versioned(
        replace(trial, time=time.final, outcome=outcome.final, alarms=alarms, metrics=facts | metrics)
    )


def _both(fitted: Any, material: Material) -> Refitted[Any]:
    if isinstance(fitted, PointPredictor):
        fitted = with_range(fitted, events_of(material.validation))
    return fitted if isinstance(fitted, Refitted) else Refitted(fitted, fitted)


def _system(material: Material) -> TransitionSystem:
    examples, states = material.examples, material.states
    variants = Counter(examples.traces[trace] for trace in examples.cases["trace"].tolist())
    return states.supplied or mine(variants, states.abstraction, states.horizon)
