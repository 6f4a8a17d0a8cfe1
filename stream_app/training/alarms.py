"""Setting the alert thresholds on held-out cases."""

from dataclasses import replace
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.alarms import RULE_SHARE, Alarms
from stream_app.forecast.clock import share_used
from stream_app.forecast.moments import RUNNING
from stream_app.forecast.predictors import Floats
from stream_app.training.examples import UNKNOWN, Examples
from stream_app.training.warnings import WarningScore, first_warnings, score_warnings

_FEWEST_CASES = 5
_THRESHOLDS = np.linspace(0.02, 0.99, 98).round(2).tolist()
_MANY_OPEN = 30
_LATEST_SHARE = 0.2
_MOST_CHANCE, _MOST_CHANCE_LATELY = 0.02, 0.05
_CLEARLY_EARLIER = 1.05
_CAUTIOUS = Alarms(caution=3.0)


class BreachAlarm(NamedTuple):
    alarms: Alarms
    score: WarningScore
    rule: WarningScore
    why_rule: str | None
    """Why the 80% rule decides, if it does."""


class _Scores(NamedTuple):
    overall: WarningScore
    latest: WarningScore


def set_breach_alarm(
    watched: Examples, cases: NDArray[np.bool_], probability: Floats, min_precision: float | None
) -> BreachAlarm:
    """The earliest warnings that are precise enough, on all `cases` and on the latest of them.

    `watched` has every moment at which they could be saved.
    """
    as_of, running = watched.moments["as_of"].copy(), watched.moments["phase"] == RUNNING
    used, judged = share_used(watched.moments), watched.cases[cases]
    risk = _CAUTIOUS.discounted(probability, used)
    latest = slice(int((1 - _LATEST_SHARE) * len(judged)), None)

    def scores(at_risk: NDArray[np.bool_]) -> _Scores:
        first = first_warnings(at_risk & running, as_of, watched.case, len(cases))[cases]
        return _Scores(score_warnings(first, judged), score_warnings(first[latest], judged[latest]))

    rule, latest_rule = scores(used >= RULE_SHARE)
    if rule.late < _FEWEST_CASES:
        return BreachAlarm(Alarms(), rule, rule, f"too few held-out cases were late ({rule.late})")
    if (in_time := len(judged) - rule.late) < _FEWEST_CASES:
        return BreachAlarm(Alarms(), rule, rule, f"too few held-out cases were in time ({in_time})")
    if _outdated(judged, watched.cases[watched.cases["deadline"] >= watched.until]):
        return BreachAlarm(
            Alarms(), rule, rule, "the newest cases are in time far more often than the others"
        )
    wanted = min_precision or _less_chance(rule.precision, rule.warned, _MOST_CHANCE)
    lately = _less_chance(min_precision or latest_rule.precision, latest_rule.warned, _MOST_CHANCE_LATELY)
    found = {threshold: scores(risk >= threshold) for threshold in _THRESHOLDS}
    found = {threshold: both for threshold, both in found.items() if both.overall.caught >= _FEWEST_CASES}
    precise = {
        threshold: overall
        for threshold, (overall, recent) in found.items()
        if overall.precision >= wanted and (recent.precision >= lately or not recent.warned)
    }
    rule_will_do = rule.precision >= wanted
    if not precise and not rule_will_do:  # come as near to `min_precision` as anything can
        nearest = max([rule.precision, *(both.overall.precision for both in found.values())])
        precise = {threshold: score for threshold, (score, _) in found.items() if score.precision == nearest}
        rule_will_do = nearest == rule.precision
    if not precise:
        return BreachAlarm(Alarms(), rule, rule, "the model was not as precise on held-out cases")
    threshold = max(precise, key=lambda threshold: (precise[threshold].warning, threshold))
    if rule_will_do and precise[threshold].warning <= _CLEARLY_EARLIER * rule.warning:
        return BreachAlarm(Alarms(), rule, rule, "the model did not warn earlier on held-out cases")
    return BreachAlarm(replace(_CAUTIOUS, breach_threshold=threshold), precise[threshold], rule, None)


def _outdated(judged: NDArray[np.void], not_yet_due: NDArray[np.void]) -> bool:
    """Whether the newest cases would do twice as well even if all that are still open were late.

    Without open ones the log has only the quick among them, which says nothing.
    """
    if np.count_nonzero(not_yet_due["late"] == UNKNOWN) < _MANY_OPEN:
        return False
    return bool((not_yet_due["late"] == 0).mean() > 2 * (judged["late"] == 0).mean())


def _less_chance(precision: float, warnings: int, most: float) -> float:
    """A precision, less its standard error. A few lucky warnings must not set a bar that nothing can meet."""
    return precision - min(most, sqrt(precision * (1 - precision) / max(1, warnings)))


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
