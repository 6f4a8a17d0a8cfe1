"""Fitting the default outcome model: each state's rates, corrected by shared trees."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Binning
from stream_app.forecast.boosted import BoostedOutcomes
from stream_app.forecast.features import AT, Features, category_sizes
from stream_app.forecast.odds import logit
from stream_app.forecast.predictors import Floats, OutcomePredictor
from stream_app.forecast.state_index import GLOBAL_HEAD
from stream_app.training.average import fit_outcome_rates, outcome_rates
from stream_app.training.binning import learn_binning
from stream_app.training.boosting import ODDS, Goal, scaled, side_by_side
from stream_app.training.calibration import calibrate
from stream_app.training.examples import Examples
from stream_app.training.material import Material, Refitted, undecided
from stream_app.training.sampling import Sample, draw
from stream_app.training.trees import Rows, Tree, forest_of

_SILENT_SHARE = 0.15
_ROUNDS_IN_ALL = 160
_FEWEST_ROUNDS = 25
_STATE_WEIGHT = 0.5  # a small state's rate is noisy, and trees are slow to undo it
_SETTINGS = {**ODDS, "num_leaves": 12, "learning_rate": 0.08, "extra_trees": True}
_TIME_PREDICTOR_ONLY = range(AT["base_risk"] + 1)


class _Stage(NamedTuple):
    binning: Binning
    heads: Floats
    sample: Sample


def fit_boosted_outcomes(material: Material) -> Refitted[OutcomePredictor]:
    examples = undecided(material.examples)
    if len(np.unique(examples.of_case("outcome")[~material.held_out[examples.case]])) < 2:
        return fit_outcome_rates(material)
    fitting = _Fitting(material, examples)
    goal = Goal(_SETTINGS, max(_FEWEST_ROUNDS, _ROUNDS_IN_ALL // len(fitting.classes)), material.seed)

    first = fitting.stage(~material.held_out)
    held_out = draw(examples, material.held_out.astype(float), material.seed, _SILENT_SHARE)
    checks = fitting.rows(first, held_out)
    tuned = side_by_side(map(partial(partial, goal.tune), fitting.rows(first, first.sample), checks))
    lines = [
        calibrate([check.start + forest_of([trees]).scores(check.bins)[0]], check.target, held_out)
        for (trees, _), check in zip(tuned, checks, strict=True)
    ]
    material.notes["outcome_trees"] = sum(len(trees) for trees, _ in tuned)

    last = fitting.stage(np.ones_like(material.held_out))
    grown = side_by_side(
        map(partial(partial, goal.fit), fitting.rows(last, last.sample), [choice for _, choice in tuned])
    )
    trial = fitting.assemble(first, [trees for trees, _ in tuned], lines)
    return Refitted(trial, fitting.assemble(last, grown, lines))


class _Fitting:
    def __init__(self, material: Material, examples: Examples) -> None:
        self._material, self._examples = material, examples
        self._features = Features(material.process.timezone)
        count = len(examples.moments.vocabulary.classes)
        self.classes = [1] if count == 2 else list(range(count))

    def stage(self, included: NDArray[np.bool_]) -> _Stage:
        material, examples = self._material, self._examples
        sample = draw(examples, included.astype(float), material.seed, _SILENT_SHARE)
        outcomes = sample.examples.of_case("outcome")
        binning = learn_binning(
            sample.examples.moments.derived(self._features),
            category_sizes(examples.moments.vocabulary, material.states.head_count),
            (outcomes == np.bincount(outcomes).argmax()).astype(float),
            sample.examples.case,
            without=_TIME_PREDICTOR_ONLY,
        )
        rates = outcome_rates(examples.take(included[examples.case]), material.states).rates
        own, overall = logit(rates.T[self.classes]), logit(rates[GLOBAL_HEAD, self.classes])[:, None]
        return _Stage(binning, overall + _STATE_WEIGHT * (own - overall), sample)

    def rows(self, stage: _Stage, sample: Sample) -> list[Rows]:
        examples = sample.examples
        bins = stage.binning.bins(examples.moments.derived(self._features))
        return [
            sample.rows(bins, examples.of_case("outcome") == code, heads[examples.moments["head"]])
            for code, heads in zip(self.classes, stage.heads, strict=True)
        ]

    def assemble(self, stage: _Stage, trees: list[list[Tree]], lines: list[Floats]) -> BoostedOutcomes:
        slopes, shifts = np.array(lines).T
        heads = (stage.heads * slopes[:, None] + shifts[:, None]).astype(np.float32)
        return BoostedOutcomes(
            self._features, stage.binning, forest_of(list(map(scaled, trees, slopes))), heads
        )
