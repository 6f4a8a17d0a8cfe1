"""Errors in remaining time: at events, by prefix length and state, and of open cases between events."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from stream_app.forecast.clock import idle_seconds
from stream_app.forecast.moments import EVENT
from stream_app.forecast.predictors import Floats
from stream_app.process.times import DAY, SECOND
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.results import GroupError, OpenCases, TimeResult

LONGEST_PREFIX = 20
_MOST_STATES = 50
_DAY_SECONDS = DAY / SECOND
_ERROR = pl.col("error")
_MEASURES = (pl.len(), _ERROR.abs().mean().alias("mae"), (_ERROR**2).mean().alias("mse"))


class Answers(NamedTuple):
    """One predictor's errors in one split, in days."""

    events: pl.DataFrame
    probes: pl.DataFrame
    training_seconds: float | None


def ranged_answers(exam: Exam, remaining: Floats, training_seconds: float | None) -> Answers:
    """`remaining` has the p10, p50 and p90 of each test moment."""
    low, middle, high = remaining.T
    truth = np.rint(exam.test.remaining)  # forecasts are in whole seconds
    return _answers(exam, middle, pl.Series((low <= truth) & (truth <= high)), training_seconds)


def point_answers(exam: Exam, from_latest_event: Floats, training_seconds: float | None = None) -> Answers:
    predicted = np.maximum(from_latest_event - idle_seconds(exam.test.moments), 0)
    return _answers(exam, predicted, pl.lit(None, pl.Boolean), training_seconds)


def time_result(name: str, answers: Sequence[Answers], baseline: bool = False) -> TimeResult:
    """Pooled over the splits."""
    events, probes = pl.concat(each.events for each in answers), pl.concat(each.probes for each in answers)
    seconds = [each.training_seconds for each in answers if each.training_seconds is not None]
    prefixes = (
        events.group_by(pl.col("prefix").clip(upper_bound=LONGEST_PREFIX)).agg(_MEASURES).sort("prefix")
    )
    states = events.group_by("state").agg(_MEASURES).sort("len", "state", descending=[True, False])
    count, mae, mse, coverage = events.select(*_MEASURES, pl.mean("covered")).row(0)
    return TimeResult(
        name,
        baseline,
        count,
        mae,
        mse,
        coverage,
        float(np.mean(seconds)) if seconds else None,
        _open_cases(probes) if probes.height else None,
        [
            GroupError(f"{prefix}{'+' * (prefix == LONGEST_PREFIX)}", *rest)
            for prefix, *rest in prefixes.rows()
        ],
        [GroupError(*row) for row in states.head(_MOST_STATES).rows()],
    )


def _answers(exam: Exam, predicted: Floats, covered: pl.Series | pl.Expr, seconds: float | None) -> Answers:
    moments, truth = exam.test.moments, exam.test.remaining
    latest_event = np.maximum.accumulate(np.where(moments["trigger"] == EVENT, np.arange(len(moments)), 0))
    countdown = np.maximum(predicted[latest_event] - idle_seconds(moments), 0)
    rows = pl.DataFrame(
        {
            "error": (predicted - truth) / _DAY_SECONDS,
            "countdown": (countdown - truth) / _DAY_SECONDS,
            "prefix": moments["seq"].copy(),
            "state": exam.state_names,
        }
    ).with_columns(covered=covered)
    return Answers(rows.filter(exam.events), rows.filter(exam.probes), seconds)


def _open_cases(probes: pl.DataFrame) -> OpenCases:
    errors = pl.col("error", "countdown").abs().mean()
    return OpenCases(*probes.select(pl.len(), errors, pl.mean("covered")).row(0))
