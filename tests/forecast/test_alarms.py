"""From a probability to a verdict."""

import numpy as np
import pytest

from stream_app.forecast.alarms import Alarms


@pytest.mark.parametrize(
    ("probability", "used", "verdict"),
    [
        (0.74, 0.0, "hold"),
        (0.76, 0.0, "at risk"),
        (0.64, 0.4, "at risk"),
        (0.5, 0.8, "at risk"),
        (0.49, 0.95, "hold"),
        (0.25, 0.95, "hold"),
        (0.24, 0.95, "safe"),
    ],
)
def test_an_early_warning_needs_more_and_a_withdrawal_much_less(probability, used, verdict):
    at_risk, safe = Alarms(0.5, caution=3).of_breach(np.array([probability]), np.array([used]))
    assert (at_risk[0], safe[0]) == (verdict == "at risk", verdict == "safe")


def test_without_a_threshold_no_outcome_is_warned_of():
    assert not Alarms().of_outcome(np.array([1.0])).at_risk.any()
