"""One random split of one log, on which every method of the first paper is scored alike."""

import time
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from benchmarks.papers.dats import predict_with_dats
from benchmarks.papers.lstm import predict_with_lstm
from benchmarks.papers.results import public_log
from stream_app.process.process_file import amended
from stream_app.process.times import DAY, NO_TIME, SECOND
from stream_app.training.aets.network import train_network
from stream_app.training.aets.settings import Settings
from stream_app.training.evaluation.baselines import Lookup
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.protocols import random_split
from stream_app.training.examples import Examples
from stream_app.training.material import Material
from stream_app.training.recipes import TIME_PREDICTORS
from stream_app.training.states import in_states, learn_states
from stream_app.training.vocabulary import learn_vocabulary

VARIANTS = {
    "AETS": Settings(),
    "frozen encoder": Settings(tune_encoder=False),
    "no auto-encoder": Settings(auto_encoder=False),
    "no transfer": Settings(transfer=False),
}
SMALL_STATE = 200
_LOOKUPS = {"TS": pl.mean, "per-state median": pl.median}


class Trial:
    def __init__(self, file: str, seed: int, longest_removed: float = 0) -> None:
        self._file, self._seed, self._longest_removed = file, seed, longest_removed
        self._prepared: dict[str, tuple[Material, Examples]] = {}

    def score(self, method: str, kind: str) -> dict:
        """`method` is TS, one of the medians, DATS, LSTM or one of `VARIANTS`.

        `kind` is an abstraction of the whole prefix, as in the paper, or "default" for the predictor's own.
        """
        if kind not in self._prepared:
            material = self._material(kind)
            self._prepared[kind] = material, in_states(self._examples[1], material.states)
        (material, test), scored = self._prepared[kind], self._exam.events
        started = time.process_time()
        predicted = np.maximum(self._predict(method, material, test), 0)
        errors = ((predicted - test.remaining) / (DAY / SECOND))[scored]
        sizes = np.bincount(material.fit.moments["head"], minlength=material.states.head_count)
        small = sizes[test.moments["head"][scored]] < SMALL_STATE
        return {
            "mae": np.abs(errors).mean(),
            "mse": (errors**2).mean(),
            "mae_in_small_states": np.abs(errors[small]).mean(),
            "predictions": len(errors),
            "seconds": time.process_time() - started,
        }

    def _predict(self, method: str, material: Material, test: Examples) -> np.ndarray:
        if method == "constant median":
            return np.full(len(test), np.median(material.fit.remaining))
        if method == "median end date":
            return (np.median(material.fit.of_case("ended")) - test.moments["as_of"]) / SECOND
        if statistic := _LOOKUPS.get(method):
            exam = Exam(replace(self._exam.split, process=material.process))
            return Lookup(exam, material.fit, test)(material.fit.remaining, statistic("value"))
        if method == "DATS":
            return predict_with_dats(material, test.moments)
        if method == "LSTM":
            return predict_with_lstm(material, test)
        network = train_network(material, VARIANTS[method])
        return (network.export() if VARIANTS[method].transfer else network).point(test.moments)

    def _material(self, kind: str) -> Material:
        split, examples = self._exam.split, self._examples[0]
        held_out = split.learn.case_ids().is_in(split.validation.implode()).to_numpy()
        fit = examples.take(~held_out[examples.case])
        recipe = TIME_PREDICTORS["aets"]
        abstraction, horizon = (recipe.abstraction, recipe.horizon) if kind == "default" else (kind, "all")
        states = learn_states(fit, abstraction, horizon, recipe.min_cases)
        process = amended(split.process, states={"abstraction": abstraction})
        return Material(process, states, in_states(examples, states), held_out, self._seed)

    @cached_property
    def _exam(self) -> Exam:
        log, process = public_log(self._file)
        duration = (pl.max("timestamp") - pl.min("timestamp")).over("case_id")
        limit = duration.filter(pl.col("case_id").is_first_distinct()).quantile(1 - self._longest_removed)
        log = replace(log, events=log.events.filter(duration <= limit))
        return Exam(random_split(log, process, self._seed))

    @cached_property
    def _examples(self) -> tuple[Examples, Examples]:
        """To learn from, and to test on."""
        exam, split = self._exam, self._exam.split
        vocabulary = learn_vocabulary(split.learn, split.process)
        learn, test = (exam.collect(log, vocabulary, exam.states) for log in (split.learn, split.test))
        return learn.take(learn.moments["closed_at"] == NO_TIME), test
