"""A trained model, as the engine sees it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from stream_app.forecast.alarms import Alarms, Verdict
from stream_app.forecast.clock import share_used
from stream_app.forecast.moments import NO_SLA, STOPPED, UNDECIDED, Moments
from stream_app.forecast.predictors import Floats, OutcomePredictor, TimePredictor
from stream_app.forecast.reasons import MOST_REASONS, Norms, reasons_for, time_gone
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.definition import Process
from stream_app.process.process_file import amended
from stream_app.process.times import LONGEST_DURATION, NO_TIME, SECOND
from stream_app.process.transition_system import TransitionSystem

__all__ = ["AlertType", "Forecast", "Model", "Verdict"]

AlertType = Literal["sla", "outcome"]


class Forecast(NamedTuple):
    """One row per moment. A row never depends on the other rows of its batch."""

    remaining: Floats
    """Seconds to the end: p10, p50 and p90."""
    breach: Floats | None
    """None if the process has no SLA."""
    outcome: Floats | None
    """A column for each of the vocabulary's classes; None if the process has no outcome."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    process: Process
    vocabulary: Vocabulary
    states: StateIndex
    system: TransitionSystem
    """Mined from the training log, unless one was supplied."""
    time: TimePredictor
    outcome: OutcomePredictor | None
    norms: Norms
    alarms: Alarms = field(default_factory=Alarms)
    metrics: dict[str, Any] = field(default_factory=dict)
    version: str = ""

    def __repr__(self) -> str:
        return f"<Model {self.version}>"

    def renamed(self, name: str | None) -> Self:
        """With topics and Redis keys of its own, even where the process file names the topics."""
        if name in (None, self.process.name):
            return self
        return replace(self, process=amended(self.process, name=name, topics=dict.fromkeys(_TOPICS)))

    def forecast(self, moments: Moments) -> Forecast:
        """Ready to publish: whole seconds that never cross, go negative or pass `LONGEST_DURATION`, and
        probabilities of four decimals. What is certain is stated: no time remains for a closed case, an
        overdue one has breached, one that stopped in time has not, and a known outcome has probability 1.
        """
        return Forecast(
            self._remaining(moments),
            self._breach(moments) if self.process.sla else None,
            self._outcome(self.outcome, moments) if self.outcome else None,
        )

    def judge(self, about: AlertType, moments: Moments, forecast: Forecast) -> Verdict:
        """Where the forecast warrants a warning, and where it warrants withdrawing one."""
        if about == "sla":
            assert forecast.breach is not None
            return self.alarms.of_breach(forecast.breach, moments.derived(share_used))
        assert forecast.outcome is not None
        return self.alarms.of_outcome(self.unwanted(forecast.outcome))

    def explain(self, about: AlertType, moments: Moments) -> list[tuple[str, ...]]:
        """For each moment, one to three reasons for its warning, in plain words."""
        if about == "outcome":
            found = reasons_for(moments, self._chance_of_unwanted, self.norms, about_time=False)
            unwanted = " or ".join(self.vocabulary.classes[code] for code in self.unwanted_codes)
            general = f"No single fact stands out; similar cases end as {unwanted} more often than most"
            return [tuple(reasons or [general]) for reasons in found]
        found = reasons_for(moments, self.time.breach, self.norms, about_time=True)
        by_rule = self.alarms.breach_threshold is None
        return [
            (time_gone(row), *reasons[: MOST_REASONS - 1]) if by_rule or not reasons else tuple(reasons)
            for row, reasons in zip(moments.rows, found, strict=True)
        ]

    def unwanted(self, outcome: Floats) -> Floats:
        """The probability of any outcome in `alert_on`."""
        return sum((outcome[:, code] for code in self.unwanted_codes), np.zeros(len(outcome)))

    @cached_property
    def unwanted_codes(self) -> list[int]:
        alert_on = self.process.outcome.alert_on if self.process.outcome else ()
        return [code for code, name in enumerate(self.vocabulary.classes) if name in alert_on]

    def _chance_of_unwanted(self, moments: Moments) -> Floats:
        assert self.outcome
        return self.unwanted(self.outcome.probabilities(moments))

    def _remaining(self, moments: Moments) -> Floats:
        seconds = np.rint(np.fmin(np.fmax(self.time.remaining(moments), 0), LONGEST_DURATION // SECOND))
        low, middle, high = seconds.T
        np.minimum(low, middle, out=low)
        np.maximum(high, middle, out=high)
        seconds[moments["closed_at"] != NO_TIME] = 0
        return seconds

    def _breach(self, moments: Moments) -> Floats:
        chance = np.fmin(np.fmax(_rounded(self.time.breach(moments)), 0.0001), 0.9999)
        phase = moments["phase"]
        chance[(phase == STOPPED) | (phase == NO_SLA)] = 0
        chance[moments["overdue"]] = 1
        return chance

    def _outcome(self, predictor: OutcomePredictor, moments: Moments) -> Floats:
        chances, known = _rounded(predictor.probabilities(moments)), moments["outcome"][:, None]
        return np.where(known == UNDECIDED, chances, known == np.arange(chances.shape[1]))


_TOPICS = ("events", "predictions", "alerts", "dead_letters")


def _rounded(probabilities: Floats) -> Floats:
    return np.rint(probabilities * 1e4, dtype=np.float64) / 1e4
