"""The alerts that the engine publishes for the test cases, beside the rules'."""

from dataclasses import replace

import pytest

from stream_app.forecast.alarms import Alarms
from stream_app.logs.sample import sample_process
from stream_app.process.times import HOUR
from stream_app.replay.embedded import replay_outputs
from stream_app.training.evaluation.protocols import strict_split
from stream_app.training.evaluation.run import assess, evaluate
from stream_app.training.train import train
from tests.papers.logs import MONDAY, desk, invoices

KINDS = [("Easy", 3)] * 4 + [("Easy", 6)] * 2 + [("Easy", 9)] * 2 + [("Hard", 20)] * 2


def tickets(**sla):
    """A case starts every day. Of each ten, two that start as Hard miss the ten hours that are allowed."""
    rows = [
        (case, *step)
        for case, (first, hours) in enumerate(KINDS * 20)
        for step in ((first, 24 * case), ("Close", 24 * case + hours))
    ]
    return desk(rows, sla={"within": "10h", **sla}, cases={"end_activities": ["Close"]})


def by_name(found):
    return {result.name: result for result in found.alerts}


@pytest.fixture(scope="module")
def found():
    return by_name(evaluate(*tickets(min_precision=0.9), ["average"]))


@pytest.mark.parametrize(
    ("name", "false", "warning"), [("average", 0, 1), ("80% rule", 8, 0.2), ("50% rule", 16, 0.5)]
)
def test_late_cases_false_alerts_and_warning(found, name, false, warning):
    result = found[name]
    assert (result.cases, result.late, result.caught, result.warned) == (40, 8, 8, 8 + false)
    assert result.precision == pytest.approx(8 / (8 + false))
    assert result.false_per_day == pytest.approx(false / 39)
    assert result.warning == pytest.approx(warning)
    assert result.median_warning_seconds == pytest.approx(warning * 10 * 3_600)


def test_the_rules_lie_on_their_curve(found):
    for rule in (found["80% rule"], found["50% rule"]):
        assert (rule.warning, rule.precision) in rule.curve


def test_calibration_compares_each_tenth_with_what_happened(found):
    low, *_, high = found["average"].calibration
    assert (low.late, high.late) == (0, 1)
    assert low.predicted < 0.1 < 0.9 < high.predicted


def test_a_model_that_uses_the_rule_says_so_and_equals_it():
    split = strict_split(*tickets())
    model = replace(train(split.learn, split.process, "average"), alarms=Alarms())
    own, rule, _ = assess(model, split.learn, split.test).alerts
    assert own.uses_rule
    assert (own.warned, own.caught, own.warning) == (rule.warned, rule.caught, rule.warning)


def test_cases_that_are_due_after_the_export_are_not_judged():
    """Of those, only the ones that were in time could be counted."""
    log, process = tickets()
    late_start = [("open", "Hard", 24 * 200), ("quick", "Easy", 24 * 200), ("quick", "Close", 24 * 200 + 3)]
    events = log.events.vstack(
        desk(late_start, sla={"within": "10h"}, cases={"end_activities": ["Close"]})[0].events
    )
    found = evaluate(replace(log, events=events), process, ["average"])
    assert (found.test_cases, found.unfinished_test_cases, found.alerts[0].cases) == (41, 1, 39)


def test_there_is_no_backtest_before_any_deadline():
    log, process = tickets(within="900d")
    assert not evaluate(log.before(MONDAY + (24 * 199 + 1) * HOUR), process, ["average"]).alerts


def test_it_counts_the_alerts_that_a_replay_publishes():
    split = strict_split(invoices(400), sample_process())
    model = train(split.learn, split.process, "average")
    alerts = [alert for outputs in replay_outputs(split.test, model) for alert in outputs.alerts]
    warned, late = (
        {each.case_id for each in alerts if (each.type, each.status) == ("sla", status)}
        for status in ("at_risk", "breached")
    )
    result = assess(model, split.learn, split.test).alerts[0]
    assert (result.warned, result.late, result.caught) == (len(warned), len(late), len(warned & late))
    assert result.caught > 3
