"""Setting the alert thresholds on held-out cases."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.alarms import RULE_SHARE, Alarms
from stream_app.forecast.clock import share_used
from stream_app.forecast.predictors import Floats
from stream_app.training.examples import Examples
from stream_app.training.warnings import WarningScore, first_warnings, score_warnings

_FEWEST_LATE_CASES = 5
_THRESHOLDS = np.linspace(0.02, 0.99, 98).round(2).tolist()


class BreachAlarm(NamedTuple):
    alarms: Alarms
    score: WarningScore
    rule: WarningScore
    why_rule: str | None
    """Why the 80% rule decides, if it does."""


def set_breach_alarm(
    watched: Examples, cases: NDArray[np.bool_], probability: Floats, min_precision: float | None
) -> BreachAlarm:
    """The earliest warnings that are precise enough. `watched` has every moment at which `cases` could be saved."""
    used, as_of, judged = share_used(watched.moments), watched.moments["as_of"].copy(), watched.cases[cases]

    def score(at_risk: NDArray[np.bool_]) -> WarningScore:
        return score_warnings(first_warnings(at_risk, as_of, watched.case, len(cases))[cases], judged)

    rule = score(used >= RULE_SHARE)
    if rule.late < _FEWEST_LATE_CASES:
        return BreachAlarm(
            Alarms(), rule, rule, f"only {rule.late} validation cases were late, too few to set a threshold"
        )
    wanted = min_precision or rule.precision
    scores = {threshold: score(probability >= threshold) for threshold in _THRESHOLDS}
    precise = {
        threshold: found for threshold, found in scores.items() if found.precision >= wanted and found.caught
    }
    if not precise and rule.precision < wanted:
        # Nothing is as precise as asked, so come as near as a fair number of warnings can.
        sound = {
            threshold: found for threshold, found in scores.items() if found.caught >= _FEWEST_LATE_CASES
        }
        nearest = max((found.precision for found in sound.values()), default=0)
        precise = {
            threshold: found
            for threshold, found in sound.items()
            if found.precision == nearest > rule.precision
        }
    if not precise:
        return BreachAlarm(Alarms(), rule, rule, "the model was not as precise on the validation cases")
    threshold = max(precise, key=lambda threshold: (precise[threshold].warning, threshold))
    if precise[threshold].warning <= rule.warning and rule.precision >= wanted:
        return BreachAlarm(Alarms(), rule, rule, "the model did not warn earlier on the validation cases")
    return BreachAlarm(Alarms(threshold), precise[threshold], rule, None)


def youden_threshold(probability: Floats, happened: NDArray[Any]) -> float | None:
    """The threshold with the most sensitivity plus specificity; None if none does better than chance."""
    values, place = np.unique(probability, return_inverse=True)
    positives, negatives = (
        np.bincount(place, kind, len(values))[::-1].cumsum()[::-1] for kind in (happened, ~happened)
    )
    if not (happened.any() and not happened.all()):
        return None
    index = positives / positives[0] - negatives / negatives[0]
    return float(values[index.argmax()]) if index.max() > 0 else None
