"""Fitting `boosted` and `auto`: first without the validation cases, to choose and calibrate, then on all."""

from dataclasses import replace
from functools import partial
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Binning, Table
from stream_app.forecast.boosted import Boosted
from stream_app.forecast.features import AT
from stream_app.forecast.predictors import LEVELS
from stream_app.forecast.waits import Waits
from stream_app.training.boosting import Goal, side_by_side
from stream_app.training.calibration import range_widths
from stream_app.training.groundwork import Groundwork, Memory
from stream_app.training.lateness import UNTRAINED, LatenessFitting
from stream_app.training.material import Material, Refitted
from stream_app.training.sampling import Sample, draw
from stream_app.training.trees import Rows, Tree, forest_of

_BLENDS = (0.5, 0.75, 1.0)
_ROUNDS = (30, 120, 30)
_RATES = (0.15, 0.08, 0.15)
_LEAVES = (12, 24, 12)
_CASES_FOR_FULL_TRUST = 2_000  # fewer cannot show how much of what trees find is chance


def fit_boosted(material: Material) -> Refitted[Boosted]:
    return _fit(Groundwork(material), Memory(), (1.0,))


def fit_auto(material: Material) -> Refitted[Boosted]:
    groundwork = Groundwork(material)
    memory = groundwork.choose_memory()
    material.notes["half_life"] = memory.half_life
    most = min(1, sqrt(material.taught.sum() / _CASES_FOR_FULL_TRUST))
    return _fit(groundwork, memory, tuple(most * blend for blend in _BLENDS))


class _Stage(NamedTuple):
    waits: Waits
    binning: Binning
    rows: list[Rows]
    """For each of `LEVELS`."""


def _fit(groundwork: Groundwork, memory: Memory, trusts: tuple[float, ...]) -> Refitted[Boosted]:
    material = groundwork.material
    goals = [
        Goal(
            {"objective": "quantile", "alpha": level, "learning_rate": rate, "num_leaves": leaves},
            rounds,
            material.seed,
            trusts,
        )
        for level, rounds, rate, leaves in zip(LEVELS, _ROUNDS, _RATES, _LEAVES, strict=True)
    ]
    stage = _stage(groundwork, material.taught & ~material.held_out, memory)
    held_out = draw(material.examples, material.held_out.astype(float), material.seed)
    checks = _rows(held_out, groundwork.table(held_out.examples, stage.waits), stage.binning)
    tuned = side_by_side(map(partial, [goal.tune for goal in goals], stage.rows, checks))
    trees, choices = [grown for grown, _ in tuned], [choice for _, choice in tuned]
    material.notes["trees"] = dict(zip(("p10", "p50", "p90"), map(len, trees), strict=True))
    material.notes["weight_of_trees"] = round(choices[1].trust, 2) if trees[1] else 0
    trial = _assemble(groundwork, stage, trees)
    trial = replace(trial, widths=range_widths(trial, held_out))

    stage = _stage(groundwork, material.taught, memory)
    trees = side_by_side(map(partial, [goal.fit for goal in goals], stage.rows, choices))
    final = replace(_assemble(groundwork, stage, trees), widths=trial.widths)
    lateness = LatenessFitting(groundwork, memory)
    if not lateness.possible:
        return Refitted(trial, final)
    final = replace(final, lateness=lateness.fit(stage.waits, stage.binning))
    return Refitted(trial, final, lateness.rehearsed)


def _stage(groundwork: Groundwork, included: NDArray[np.bool_], memory: Memory) -> _Stage:
    material, waits = groundwork.material, groundwork.waits(included, memory)
    sample = draw(material.examples, memory.weights(included), material.seed)
    table = groundwork.table(sample.examples, waits)
    if memory.drifting:
        table[AT["vintage"]] = (included.cumsum() / included.sum())[sample.examples.case]
    binning = groundwork.binning(table, sample.examples)
    return _Stage(waits, binning, _rows(sample, table, binning))


def _rows(sample: Sample, table: Table, binning: Binning) -> list[Rows]:
    bins, roots = binning.bins(table), np.sqrt(sample.examples.remaining)
    return [sample.rows(bins, roots, start) for start in table[: len(LEVELS)]]


def _assemble(groundwork: Groundwork, stage: _Stage, trees: list[list[Tree]]) -> Boosted:
    return Boosted(groundwork.features, stage.waits, stage.binning, forest_of(trees), np.ones(2), UNTRAINED)
