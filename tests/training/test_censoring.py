"""Logs that were exported while cases were still running."""

import numpy as np
import polars as pl
import pytest

from stream_app.process.times import HOUR
from stream_app.training.summary import summary
from stream_app.training.train import train
from tests.papers.logs import MONDAY, desk
from tests.training.tickets import hours_left, tickets, varied

ENDS = {"cases": {"end_activities": ["Close"]}}
MEDIAN = 500


def cut(count, hours):
    """The log as it stood when the last ticket opened."""
    log, process = tickets(hours, **ENDS)
    return log.before(MONDAY + count * HOUR), process


def finished_only(log):
    return log.of_cases(log.events.filter(pl.col("activity") == "Close")["case_id"])


@pytest.mark.parametrize("predictor", ["auto", "average"])
def test_a_finished_log_cut_at_a_date_teaches_the_same_durations(predictor):
    hours = varied(MEDIAN, 1_500, spread=0.7)
    log, process = cut(1_500, hours)
    ended = hours[np.arange(1_500) + hours < 1_500]
    assert np.median(ended) < 0.8 * MEDIAN, "dropping the open tickets must mislead"

    model = train(log, process, predictor)
    assert model.metrics["unfinished_cases"] == 1_500 - len(ended)
    assert model.metrics["too_recent_cases"] == 0
    np.testing.assert_allclose(hours_left(model), np.quantile(hours, [0.1, 0.5, 0.9]), rtol=0.15)


def test_open_cases_are_not_short_ones():
    log, process = cut(1_500, varied(MEDIAN, 1_500, spread=0.7))
    aware, blind = (hours_left(train(each, process, "average"))[1] for each in (log, finished_only(log)))
    assert abs(aware - MEDIAN) < abs(blind - MEDIAN) / 2


def test_an_export_of_closed_cases_is_not_taken_for_a_quickening():
    log, process = cut(2_000, varied(200, 2_000, spread=0.7))
    model = train(finished_only(log), process)
    assert model.metrics["too_recent_cases"] > 100
    assert "not from the newest" in summary(model)
    assert hours_left(model)[1] == pytest.approx(200, rel=0.2)


def test_old_cases_that_ended_lately_do_not_make_new_ones_old():
    """The export holds whatever was open in its last 600 hours, so none of its oldest cases ended young."""
    random = np.random.default_rng(0)
    opened = random.uniform(-5_000, 600, 14_000)
    closed = opened + np.where(random.random(14_000) < 0.3, random.exponential(2_000, 14_000), 20)
    rows = [
        (case, activity, float(time))
        for case in np.flatnonzero(closed > 0).tolist()
        for activity, time in (("Open", opened[case]), ("Close", closed[case]))
        if time < 600
    ]
    log, process = desk(rows, **ENDS)
    low, middle, _ = hours_left(train(log, process))
    assert low == pytest.approx(20, rel=0.5)
    assert middle < 60
