"""Replaying the test cases through the serving engine, to see whether its SLA alerts would have helped."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.json import Decoder
from numpy.typing import NDArray

from stream_app.cases.sla import MARKS
from stream_app.forecast.clock import share_used
from stream_app.forecast.model import Model
from stream_app.forecast.moments import RUNNING
from stream_app.forecast.predictors import Floats
from stream_app.process.times import DAY, NO_TIME, SECOND, to_millis
from stream_app.replay.embedded import replay_steps
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.results import AlertResult, CalibrationBin, Point
from stream_app.training.examples import UNKNOWN, Examples
from stream_app.training.warnings import first_warnings, score_warnings

RULES = {"80% rule": 0.8, "50% rule": 0.5}
_THRESHOLDS = np.linspace(0.02, 0.98, 49)
_CALIBRATION_BINS = 10
_FEWEST_WARNED = 10  # a precision from fewer is noise

Times = NDArray[np.int64]


class Replayed(NamedTuple):
    """The predictions made while a case's clock ran before its deadline, by case and in time order."""

    case: NDArray[np.int32]
    as_of: Times
    used: Floats
    probability: Floats
    first_alert: Times
    """For each case, from the alerts that the engine published."""

    def first_reaching(self, score: Floats, threshold: float) -> Times:
        return first_warnings(score >= threshold, self.as_of, self.case, len(self.first_alert))


class _Published(Struct, gc=False):
    case_id: str
    breach_probability: float | None


def judged_cases(test: Examples) -> NDArray[np.void]:
    """The cases, with `late` unknown for any that would bias the figures.

    Of cases that are due after the log ends, a log with open ones shows only those that were in time.
    """
    cases = test.cases.copy()
    due_later = cases["deadline"] >= test.until
    if (cases["late"][due_later] == UNKNOWN).any():
        cases["late"][due_later] = UNKNOWN
    return cases


def replay(exam: Exam, model: Model) -> Replayed:
    numbers = {case_id: number for number, case_id in enumerate(exam.split.test.case_ids())}
    first_alert, columns = np.full(len(numbers), NO_TIME), []
    for step in replay_steps(exam.split.test, model):
        moments = step.moments  # the rules need the share of time used, which no message carries
        published = Decoder(_Published).decode_lines(step.predictions.lines)
        cases = np.array([numbers[each.case_id] for each in published], np.int32)
        chances = np.array([each.breach_probability for each in published], np.float64)
        savable = (moments["phase"] == RUNNING) & ~moments["overdue"]
        columns.append([each[savable] for each in (cases, moments["as_of"], share_used(moments), chances)])
        for alert in step.alerts:
            number = numbers[alert.case_id]
            if (alert.type, alert.status) == ("sla", "at_risk") and first_alert[number] == NO_TIME:
                first_alert[number] = to_millis(alert.as_of)
    case, as_of, used, probability = map(np.concatenate, zip(*columns, strict=True))
    order = np.lexsort((as_of, case))
    return Replayed(case[order], as_of[order], used[order], probability[order], first_alert)


def model_alerts(name: str, model: Model, replayed: Replayed, cases: NDArray[np.void]) -> AlertResult:
    result = _result(name, replayed.first_alert, cases)
    risk = model.alarms.discounted(replayed.probability, replayed.used)
    result.curve = list(_curve(replayed, risk, _THRESHOLDS, cases))
    result.calibration = list(_calibration(replayed, cases))
    result.uses_rule = model.alarms.breach_threshold is None
    return result


def rule_alerts(replayed: Replayed, cases: NDArray[np.void]) -> Iterator[AlertResult]:
    """A case is re-scored at each twentieth of its time, so a rule's alert is on time to the millisecond."""
    curve = list(_curve(replayed, replayed.used, np.arange(1, MARKS) / MARKS, cases))
    for name, share in RULES.items():
        result = _result(name, replayed.first_reaching(replayed.used, share), cases)
        result.baseline, result.curve = True, curve
        yield result


def _result(name: str, first: Times, cases: NDArray[np.void]) -> AlertResult:
    score, started = score_warnings(first, cases), cases["started"][cases["late"] != UNKNOWN]
    caught = (cases["late"] == 1) & (first != NO_TIME) & (first < cases["deadline"])
    notice = (cases["deadline"] - first)[caught] / SECOND
    return AlertResult(
        name,
        baseline=False,
        cases=len(started),
        **score._asdict(),
        median_warning_seconds=float(np.median(notice)) if score.caught else None,
        false_per_day=(score.warned - score.caught) / max(1.0, float(np.ptp(started)) / DAY),
        curve=[],
        calibration=[],
    )


def _curve(replayed: Replayed, score: Floats, thresholds: Floats, cases: NDArray[np.void]) -> Iterator[Point]:
    for threshold in thresholds:
        found = score_warnings(replayed.first_reaching(score, threshold), cases)
        if found.warned >= _FEWEST_WARNED:
            yield found.warning, found.precision


def _calibration(replayed: Replayed, cases: NDArray[np.void]) -> Iterator[CalibrationBin]:
    late = cases["late"][replayed.case]
    bins = np.minimum(replayed.probability * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    for number in range(_CALIBRATION_BINS):
        if count := int((rows := (bins == number) & (late >= 0)).sum()):
            yield CalibrationBin(count, float(replayed.probability[rows].mean()), float(late[rows].mean()))
