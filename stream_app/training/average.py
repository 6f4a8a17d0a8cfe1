"""Fitting `average`: each state's times and outcomes."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.average import Average, OutcomeRates
from stream_app.forecast.distributions import GRID, Distributions
from stream_app.forecast.predictors import OutcomePredictor
from stream_app.forecast.state_index import GLOBAL_HEAD, StateIndex
from stream_app.training.examples import Examples
from stream_app.training.material import Material, Refitted, events_of, undecided
from stream_app.training.states import place

_PRIOR_EXAMPLES = 2


def fit_average(material: Material) -> Refitted[Average]:
    trial, final = (
        annotate(events_of(taught), material.states) for taught in (material.fit, material.examples)
    )
    return Refitted(trial, final)


def annotate(events: Examples, states: StateIndex) -> Average:
    remaining = events.remaining
    groups = [remaining[rows] if len(rows) else remaining for rows in members(events, states)]
    quantiles = np.array([np.quantile(group, GRID) for group in groups], dtype=np.float32)
    return Average(np.array([np.median(group) for group in groups]), Distributions(quantiles))


def fit_outcome_rates(material: Material) -> Refitted[OutcomePredictor]:
    trial, final = (outcome_rates(taught, material.states) for taught in (material.fit, material.examples))
    return Refitted(trial, final)


def outcome_rates(examples: Examples, states: StateIndex) -> OutcomeRates:
    events = undecided(events_of(examples))
    outcomes, classes = events.of_case("outcome"), len(events.moments.vocabulary.classes)
    counts = np.array([np.bincount(outcomes[rows], minlength=classes) for rows in members(events, states)])
    prior = (counts[GLOBAL_HEAD] + 1) / (len(events) + classes)
    return OutcomeRates((counts + _PRIOR_EXAMPLES * prior) / (counts.sum(1, keepdims=True) + _PRIOR_EXAMPLES))


def members(examples: Examples, states: StateIndex) -> Iterator[NDArray[np.intp]]:
    """For each head, the examples in its state, including those that a longer horizon's head serves."""
    yield np.arange(len(examples))
    heads = place(examples, states).heads(states)
    order = heads.argsort(axis=None, kind="stable")
    starts = heads.ravel()[order].searchsorted(np.arange(GLOBAL_HEAD + 1, states.head_count))
    yield from np.split(order // heads.shape[1], starts)[1:]
