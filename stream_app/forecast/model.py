"""A trained model, as the engine sees it."""

from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import Moments
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.definition import Process

AlertType = Literal["sla", "outcome"]


class Forecast(NamedTuple):
    """One row per moment. A row never depends on the other rows of its batch."""

    remaining: NDArray[np.float64]
    """Seconds to the end: p10, p50 and p90."""
    breach: NDArray[np.float64] | None
    """None if the process has no SLA."""
    outcome: NDArray[np.float64] | None
    """A column for each of the vocabulary's classes; None if the process has no outcome."""


class Verdict(NamedTuple):
    """Between the two, an alert stays as it is."""

    at_risk: NDArray[np.bool_]
    safe: NDArray[np.bool_]


class Model(Protocol):
    process: Process
    vocabulary: Vocabulary
    states: StateIndex
    version: str
    metrics: dict[str, Any]

    def forecast(self, moments: Moments) -> Forecast:
        """Ready to publish: whole seconds that never cross, go negative or pass `LONGEST_DURATION`, and
        probabilities of four decimals. What is certain is stated: no time remains for a closed case, an
        overdue one has breached, one that stopped in time has not, and a known outcome has probability 1.
        """

    def judge(self, about: AlertType, moments: Moments, forecast: Forecast) -> Verdict:
        """Where the forecast warrants a warning, and where it warrants withdrawing one."""

    def explain(self, about: AlertType, moments: Moments) -> list[tuple[str, ...]]:
        """For each moment, one to three reasons for its warning, in plain words."""
