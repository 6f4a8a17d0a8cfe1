"""The questions that every predictor is asked about the test cases, and their true answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.forecast.moments import EVENT, PROBE, UNDECIDED
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.logs.event_log import EventLog
from stream_app.process.process_file import amended
from stream_app.process.system_file import read_system
from stream_app.process.times import LONGEST_DURATION, NO_TIME, SECOND, format_duration
from stream_app.training.evaluation.protocols import Split
from stream_app.training.examples import Examples, collect_examples
from stream_app.training.states import place
from stream_app.training.vocabulary import learn_vocabulary

_LOOKS_PER_CASE = 10
_MOST_LOOKS = 200_000
_LONGEST_OUTCOME_PREFIX = 20

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Exam:
    """The moments of the test cases are the same, row for row, whichever model's terms they are in."""

    split: Split

    def for_model(self, model: Model) -> Examples:
        return self.collect(self.split.test, model.vocabulary, model.states, self._probe_every)

    @cached_property
    def test(self) -> Examples:
        return self.collect(self.split.test, self._vocabulary, self.states, self._probe_every)

    @cached_property
    def past(self) -> Examples:
        """What the baselines learn from: the events of finished cases, before their ends."""
        learn, validation = self.split.learn, self.split.validation
        if validation is not None:
            learn = learn.of_cases(learn.case_ids().filter(~learn.case_ids().is_in(validation.implode())))
        examples = self.collect(learn, self._vocabulary, self.states)
        return _some(examples.take(_before_the_end(examples)), learn.source, "to learn from")

    @cached_property
    def states(self) -> StateIndex:
        chosen = self.split.process.states
        if self.split.protocol == "aets":
            return StateIndex(chosen.abstraction or "sequence", chosen.horizon or "all")
        supplied = read_system(chosen.file) if chosen.file else None
        if supplied and supplied.abstraction:
            return StateIndex(supplied.abstraction, supplied.horizon)
        return StateIndex(chosen.abstraction or "sequence", chosen.horizon or 3, supplied=supplied)

    @cached_property
    def state_names(self) -> NDArray[np.object_]:
        placement = place(self.test, self.states)
        return np.array([name for _, name in placement.candidates], dtype=object)[placement.candidate[:, 0]]

    @cached_property
    def events(self) -> Mask:
        """Where remaining times are scored."""
        moments = self.test.moments
        scored = (moments["trigger"] == EVENT) & (moments["seq"] >= self.split.first_prefix)
        scored &= _before_the_end(self.test)
        _some(self.test.take(scored), self.split.test.source, "to test on")
        return np.asarray(scored)

    @cached_property
    def probes(self) -> Mask:
        return np.asarray((self.test.moments["trigger"] == PROBE) & _before_the_end(self.test))

    @cached_property
    def undecided(self) -> Mask:
        """Where outcomes are scored."""
        moments = self.test.moments
        scored = (moments["trigger"] == EVENT) & (moments["outcome"] == UNDECIDED)
        if self.split.protocol == "holdout":
            scored &= moments["seq"] <= _LONGEST_OUTCOME_PREFIX
        return np.asarray(scored & _before_the_end(self.test))

    @cached_property
    def cut_off_share(self) -> float:
        """A training case that is still open counts with its age, so this errs on the low side."""
        lasted, room = np.sort(_open_for(self.past)), self.test.until - self.test.cases["started"]
        return float(1 - lasted.searchsorted(room, side="right").mean() / len(lasted))

    def collect(
        self, log: EventLog, vocabulary: Vocabulary, states: StateIndex, probe_every: int | None = None
    ) -> Examples:
        process = amended(self.split.process, cases={"rescore_after": format_duration(LONGEST_DURATION)})
        if log is not self.split.test:  # its timers would only be thrown away
            process = amended(process, sla=None)
        return collect_examples(log, process, vocabulary, states, timer_share=0, probe_every=probe_every)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary((), {}, (), learn_vocabulary(self.split.learn, self.split.process).classes)

    @cached_property
    def _probe_every(self) -> int | None:
        if self.split.protocol == "aets":
            return None
        examples = self.collect(self.split.test, self._vocabulary, self.states)
        looks = min(_LOOKS_PER_CASE * len(examples.cases), _MOST_LOOKS)
        return max(SECOND, int(_open_for(examples).sum(dtype=np.float64) / looks))


def _open_for(examples: Examples) -> NDArray[np.int64]:
    cases = examples.cases
    return np.asarray(np.where(cases["ended"] == NO_TIME, examples.until, cases["ended"]) - cases["started"])


def _before_the_end(examples: Examples) -> Mask:
    """A case's last event is never scored: its answer is zero, and every method knows it."""
    moments, ended = examples.moments, examples.of_case("ended")
    last = moments["seq"] == examples.of_case("events")
    return np.asarray((ended != NO_TIME) & (moments["closed_at"] != ended) & ~last)


def _some(examples: Examples, source: str, purpose: str) -> Examples:
    if not len(examples):
        raise InputError(f"{source}: expected finished cases of several events {purpose}, found none")
    return examples
