"""When training lets the model raise SLA alerts, and when it leaves them to the 80% rule."""

import numpy as np
import pytest

from stream_app.process.process_file import amended
from stream_app.process.times import HOUR
from stream_app.training.alarms import youden_threshold
from stream_app.training.evaluation.run import assess
from stream_app.training.summary import summary
from stream_app.training.train import train
from tests.papers.logs import MONDAY
from tests.training.tickets import tickets, varied, wait

SLA = {"sla": {"within": "40h"}}


def telling(count, seed):
    teams = np.random.default_rng(seed).choice(["quick", "slow"], count, p=[0.7, 0.3])
    return tickets(varied(np.where(teams == "slow", 60, 15), count, seed), teams, **SLA)


def backtest(min_precision=None):
    log, process = telling(800, seed=0)
    model = train(log, amended(process, sla={"min_precision": min_precision}))
    own, rule, _ = assess(model, log, telling(1_500, seed=1)[0]).alerts
    return model, own, rule


def test_warnings_come_earlier_than_the_rules_and_are_as_precise():
    model, own, rule = backtest()
    assert not own.uses_rule
    assert own.warning > 2 * rule.warning
    assert own.precision > rule.precision - 0.05
    assert "at a breach probability of" in summary(model)


def test_min_precision_trades_warning_for_precision():
    (_, eager, _), (_, careful, _) = backtest(0.5), backtest(0.9)
    assert eager.precision > 0.45
    assert careful.precision > 0.85
    assert eager.warning > 2 * careful.warning


def test_a_precision_out_of_reach_is_reported():
    log, process = tickets(
        np.random.default_rng(0).uniform(39, 41, 300), sla={"within": "40h", "min_precision": 0.99}
    )
    assert "min_precision = 0.99 was not reached" in summary(train(log, process))


@pytest.mark.parametrize(
    ("hours", "because"),
    [
        (varied(5, 200), "too few held-out cases were late (0)"),
        (varied(500, 200), "too few held-out cases were in time (0)"),
        # Nothing tells these apart until the quick ones close, just before the rule's mark.
        (np.random.default_rng(0).choice([31, 60], 400), "the model did not warn earlier on held-out cases"),
    ],
    ids=["none late", "all late", "nothing to learn"],
)
def test_the_rule_decides_where_the_model_cannot_do_better(hours, because):
    model = train(*tickets(hours, **SLA))
    assert f"when 80% of the time is gone, because {because}" in summary(model)
    assert wait(model, hours=31)[1] == []
    (alert,) = wait(model, hours=32)[1]
    assert alert.reasons[0] == "80% of the allowed time is gone; 8 hours left"


@pytest.mark.parametrize(
    ("happened", "threshold"),
    [
        ([0, 0, 1, 1], 0.6),
        ([0, 1, 1, 1], 0.4),
        ([1, 1, 0, 0], None),
        ([0, 0, 0, 0], None),
        ([1, 1, 1, 1], None),
    ],
)
def test_youdens_threshold(happened, threshold):
    assert youden_threshold(np.array([0.2, 0.4, 0.6, 0.8]), np.array(happened, bool)) == threshold


def test_the_rule_decides_when_the_cases_that_are_due_are_out_of_date():
    """All but a few of the tickets that are due were late; then most began to close at once."""
    quick = np.random.default_rng(0).random(900) < np.repeat([0.1, 0.7], [600, 300])
    log, process = tickets(
        np.where(quick, 2, 400), sla={"within": "300h"}, cases={"end_activities": ["Close"]}
    )
    model = train(log.before(MONDAY + 900 * HOUR), process)
    assert "because the newest cases are in time far more often" in summary(model)
