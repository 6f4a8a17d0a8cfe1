"""What an evaluation finds. As JSON, this is the output of `casecast evaluate --json`."""

from typing import Literal

from msgspec import Struct

from stream_app.training.evaluation.protocols import Protocol

Point = tuple[float, float]


class GroupError(Struct):
    group: str
    predictions: int
    mae_days: float
    mse_days2: float


class OpenCases(Struct):
    """Every open case, looked at at evenly spaced moments."""

    moments: int
    mae_days: float
    countdown_mae_days: float
    """Of the p50 at the case's latest event, less the time since."""
    coverage: float | None


class TimeResult(Struct):
    name: str
    baseline: bool
    predictions: int
    mae_days: float
    mse_days2: float
    coverage: float | None
    """The share of true values from p10 to p90. Baselines have no range."""
    training_seconds: float | None
    """CPU time for the whole model."""
    open_cases: OpenCases | None
    by_prefix: list[GroupError]
    by_state: list[GroupError]


class OutcomeResult(Struct):
    """Telling one outcome, or those in `alert_on` together, from all others."""

    name: str
    baseline: bool
    outcome: str
    predictions: int
    positives: int
    auc: float
    state_auc: float | None
    """The area under the states' own ROC curves, averaged by weight: what knowing the state cannot give."""
    threshold: float | None
    """Youden's, from training. None where the likeliest outcome is taken instead."""
    precision: float
    recall: float
    f1: float
    roc: list[Point]
    """False and true positive rates."""


class CalibrationBin(Struct):
    predictions: int
    predicted: float
    late: float


class AlertResult(Struct):
    name: str
    baseline: bool
    cases: int
    """Those that could be judged."""
    late: int
    warned: int
    caught: int
    precision: float
    warning: float
    """The mean share of the time to the deadline that was left at the first alert; 0 for a missed case."""
    median_warning_seconds: float | None
    """Of the caught cases."""
    false_per_day: float
    """Over the days in which the judged cases started."""
    curve: list[Point]
    """Warning and precision at other thresholds."""
    calibration: list[CalibrationBin]
    uses_rule: bool = False
    """Whether training found nothing better than the 80% rule, so that the model applies it."""


class Evaluation(Struct, kw_only=True):
    format: Literal[1] = 1
    process: str
    protocol: Protocol
    splits: int
    training_cases: int
    test_cases: int
    unfinished_test_cases: int
    """Their remaining times and outcomes are unknown, and not scored. Counts are of the first split."""
    cut_off_share: float
    """Of the test cases, how many would outlast the log if they took as long as the training cases."""
    states: str
    """Those of the baselines and of the figures by state."""
    times: list[TimeResult]
    outcomes: list[OutcomeResult]
    alerts: list[AlertResult]

    def time(self, name: str) -> TimeResult:
        return {result.name: result for result in self.times}[name]
