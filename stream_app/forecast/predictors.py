"""What a fitted predictor can answer.

A row's answer must not depend on the rest of its batch, to the last bit. It may be anything finite for a
moment whose answer is certain, since the model overrules it.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part

LEVELS = (0.1, 0.5, 0.9)

Floats = NDArray[np.float64]


class TimePredictor(Part, ABC):
    @abstractmethod
    def remaining(self, moments: Moments) -> Floats:
        """Seconds to the end: a column for each of `LEVELS`."""

    @abstractmethod
    def breach(self, moments: Moments) -> Floats:
        """The probability of missing the deadline."""


class PointPredictor(Part, ABC):
    """Knows only events, and gives one number. Training wraps it in `Ranged`, which supplies the rest."""

    @abstractmethod
    def point(self, moments: Moments) -> Floats:
        """Seconds from the latest event to the end. It must read `last`, and never `as_of`."""


class OutcomePredictor(Part, ABC):
    @abstractmethod
    def probabilities(self, moments: Moments) -> Floats:
        """A column for each of the vocabulary's classes. Rows add up to 1."""
