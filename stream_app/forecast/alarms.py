"""Where a forecast warrants a warning."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats

RULE_SHARE = 0.8
"""Help desks escalate when this share of the allowed time is gone."""
_SAFE_SHARE = 0.5  # of the threshold: the gap keeps an alert from flapping


class Verdict(NamedTuple):
    """Between the two, an alert stays as it is."""

    at_risk: NDArray[np.bool_]
    safe: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Alarms(Part):
    breach_threshold: float | None = None
    """None where the model did not beat the 80% rule, which then decides."""
    outcome_threshold: float | None = None
    """For the summed probability of the outcomes in `alert_on`. None if there was nothing to learn from."""
    caution: float = 1.0
    """How many times the threshold's odds a warning needs at the start. It falls to 1 at the rule's mark."""

    def discounted(self, probability: Floats, used: Floats) -> Floats:
        """What is held against `breach_threshold`. Early forecasts suffer most when a process changes."""
        doubt = self.caution ** np.maximum(1 - used / RULE_SHARE, 0)
        lowered: Floats = probability / (1 + (doubt - 1) * (1 - probability))
        return lowered

    def of_breach(self, probability: Floats, used: Floats) -> Verdict:
        if self.breach_threshold is None:
            return Verdict(used >= RULE_SHARE, used < RULE_SHARE)
        return _against(self.discounted(probability, used), self.breach_threshold)

    def of_outcome(self, probability: Floats) -> Verdict:
        return _against(probability, self.outcome_threshold or np.inf)


def _against(probability: Floats, threshold: float) -> Verdict:
    return Verdict(probability >= threshold, probability < _SAFE_SHARE * threshold)
