"""Fitting `boosted` and `auto`: first without the validation cases, to choose and calibrate, then on all."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Binning
from stream_app.forecast.boosted import Boosted, table_of
from stream_app.forecast.clock import idle_seconds
from stream_app.forecast.features import AT, Features, category_sizes
from stream_app.forecast.predictors import LEVELS, Floats
from stream_app.forecast.waits import MIDDLE, Waits
from stream_app.training.average import members
from stream_app.training.binning import learn_binning
from stream_app.training.boosting import Goal, platt, scaled, side_by_side
from stream_app.training.material import Material, Refitted, events_of, matured, savable
from stream_app.training.quantiles import weighted_quantiles
from stream_app.training.sampling import Sample, draw, recency
from stream_app.training.trees import Rows, Tree, forest_of
from stream_app.training.waits import fit_waits

_HALF_LIVES = (None, 0.3, 0.1, 0.03)
_CLEAR_GAIN = 0.01  # what each step to a shorter memory must gain
_BLENDS = (0.5, 0.75, 1.0)
_ROUNDS = (30, 100, 30)
_LATENESS_ROUNDS = 100
_BASE_TRUST = 0.5
_PRIOR_CASES = 100
_WIDTHS = (0.6, 3.0)


def fit_boosted(material: Material) -> Refitted[Boosted]:
    return _Fitting(material).run(None, (1.0,))


def fit_auto(material: Material) -> Refitted[Boosted]:
    fitting = _Fitting(material)
    material.notes["half_life"] = half_life = fitting.choose_half_life()
    return fitting.run(half_life, _BLENDS)


class _Lesson(NamedTuple):
    sample: Sample
    rows: list[Rows]
    """For each of `LEVELS`, then for lateness."""


class _Stage(NamedTuple):
    waits: Waits
    binning: Binning
    lesson: _Lesson


class _Fitting:
    def __init__(self, material: Material) -> None:
        self._material = material
        self._features = Features(material.process.timezone)
        self._events = events_of(material.examples)
        self._members = list(members(self._events, material.states))
        self._savable = savable(material.examples)

    def choose_half_life(self) -> float | None:
        """By how well the states' own medians do with it."""
        held_out = events_of(self._material.validation)
        best, least = None, np.inf
        for half_life in _HALF_LIVES:
            waits = fit_waits(self._events, self._members, recency(~self._material.held_out, half_life))
            error = np.abs(waits.outlook(held_out.moments)[MIDDLE] - held_out.remaining).mean()
            if error < least * (1 - _CLEAR_GAIN):
                best, least = half_life, error
        return best

    def run(self, half_life: float | None, trusts: tuple[float, ...]) -> Refitted[Boosted]:
        material = self._material
        goals = [
            Goal(level, rounds, material.seed, trusts) for level, rounds in zip(LEVELS, _ROUNDS, strict=True)
        ]
        goals.append(Goal(None, _LATENESS_ROUNDS, material.seed))
        stage = self._stage(~material.held_out, half_life)
        check = self._lesson(material.held_out, None, stage.waits, stage.binning)[1]
        tuned = side_by_side(map(partial, [goal.tune for goal in goals], stage.lesson.rows, check.rows))
        trees, choices = [grown for grown, _ in tuned], [choice for _, choice in tuned]
        material.notes["trees"] = dict(zip(("p10", "p50", "p90", "breach"), map(len, trees), strict=True))
        material.notes["weight_of_trees"] = choices[1].trust if trees[1] else 0

        late = check.rows[-1]
        log_odds = late.start + forest_of(trees[-1:]).scores(late.bins)[0]
        line = platt(
            log_odds, late.target, late.weights, int((matured(self._savable) & material.held_out).sum())
        )
        trial = self._assemble(stage, trees, line)
        widths = _widths(trial, check.sample)

        stage = self._stage(np.ones_like(material.held_out), half_life)
        trees = side_by_side(map(partial, [goal.fit for goal in goals], stage.lesson.rows, choices))
        # Some of the shift was drift, which the refit has now learned for itself.
        final = self._assemble(stage, trees, line)
        return Refitted(replace(trial, widths=widths), replace(final, widths=widths))

    def _stage(self, included: NDArray[np.bool_], half_life: float | None) -> _Stage:
        waits = fit_waits(self._events, self._members, recency(included, half_life))
        return _Stage(waits, *self._lesson(included, half_life, waits))

    def _lesson(
        self,
        included: NDArray[np.bool_],
        half_life: float | None,
        waits: Waits,
        binning: Binning | None = None,
    ) -> tuple[Binning, _Lesson]:
        material = self._material
        examples, weights = sample = draw(material.examples, recency(included, half_life), material.seed)
        table, roots = table_of(examples.moments, self._features, waits), np.sqrt(examples.remaining)
        sizes = category_sizes(examples.moments.vocabulary, material.states.head_count)
        binning = binning or learn_binning(table, sizes, roots, examples.case)
        bins = binning.bins(table)
        rows = [Rows(bins, roots, weights, start.astype(float)) for start in table[: len(LEVELS)]]
        examples, weights = draw(
            self._savable, recency(included & matured(self._savable), half_life), material.seed, 0.6
        )
        table = table_of(examples.moments, self._features, waits)
        start = _BASE_TRUST * table[AT["base_risk"]].astype(float)
        return binning, _Lesson(
            sample, [*rows, Rows(binning.bins(table), examples.of_case("late"), weights, start)]
        )

    def _assemble(self, stage: _Stage, trees: list[list[Tree]], line: tuple[float, float]) -> Boosted:
        slope, shift = line
        plain = Boosted(
            self._features,
            stage.waits,
            stage.binning,
            times=forest_of(trees[:-1]),
            heads=np.zeros((len(LEVELS), len(self._members)), np.float32),
            widths=np.ones(2),
            lateness=forest_of([scaled(trees[-1], slope)]),
            base_trust=slope * _BASE_TRUST if trees[-1] else slope,
            bias=shift,
        )
        return replace(plain, heads=_heads(plain, stage.lesson.sample))


def _heads(predictor: Boosted, sample: Sample) -> NDArray[np.float32]:
    """What the shared trees still get wrong in each state, believed as far as its number of cases allows."""
    examples, weights = sample
    errors = np.sqrt(examples.remaining) - predictor.roots(examples.moments)
    heads, serving = np.zeros_like(predictor.heads), examples.moments["head"].copy()
    for head in np.unique(serving):
        rows = np.flatnonzero(serving == head)
        cases = len(np.unique(examples.case[rows]))
        for place, level in enumerate(LEVELS):
            error = weighted_quantiles(errors[place, rows], weights[rows], level)
            heads[place, head] = error * cases / (cases + _PRIOR_CASES)
    return heads


def _widths(predictor: Boosted, held_out: Sample) -> Floats:
    """Conformal calibration: the factor that each true value needed, at the share that a range promises."""
    examples, weights = held_out
    low, middle, high = predictor.roots(examples.moments)
    error = np.sqrt(examples.remaining) - np.maximum(middle, 0)
    needed = np.abs(error) / np.maximum(np.where(error < 0, middle - low, high - middle), 1e-3)
    widths, silent = np.ones(2), idle_seconds(examples.moments) > 0
    for kind, rows in enumerate([~silent, silent]):
        if rows.any():
            widths[kind] = weighted_quantiles(needed[rows], weights[rows], LEVELS[-1] - LEVELS[0])
    return widths.clip(*_WIDTHS)
