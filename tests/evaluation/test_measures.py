"""Each figure, on logs small enough to work it out on paper."""

import numpy as np
import pytest

from stream_app.training.evaluation.baselines import CONSTANT_MEDIAN, STATE_MEAN, STATE_MEDIAN, time_baselines
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.outcomes import baseline_results, outcome_results, state_auc
from stream_app.training.evaluation.protocols import Split, strict_split
from stream_app.training.evaluation.times import point_answers, ranged_answers, time_result
from tests.papers.logs import desk

DAY = 86_400


def log_of(stories, **sections):
    """A story is the day of each activity. Cases do not overlap."""
    rows = [(case, name, 24 * (100 * case + day)) for case, days in enumerate(stories) for name, day in days]
    return desk(rows, **sections)


def straight(first, days):
    return [(first, 0), ("End", days)]


@pytest.fixture(scope="module")
def exam():
    """Learned: Quick takes 1 day; Slow takes 4 in 15 cases and 8 in 5. Tested: 2 and 10, five times each."""
    learned = [straight("Quick", 1)] * 20 + [straight("Slow", 4)] * 15 + [straight("Slow", 8)] * 5
    return Exam(strict_split(*log_of(learned + [straight("Quick", 2), straight("Slow", 10)] * 5)))


@pytest.mark.parametrize(
    ("name", "quick", "slow"), [(STATE_MEDIAN, 1, 6), (STATE_MEAN, 1, 5), (CONSTANT_MEDIAN, 0.5, 7.5)]
)
def test_errors_overall_by_state_and_by_prefix(exam, name, quick, slow):
    result = time_result(name, [point_answers(exam, time_baselines(exam)[name])])
    assert (result.predictions, result.coverage) == (10, None)
    assert (result.mae_days, result.mse_days2) == ((quick + slow) / 2, (quick**2 + slow**2) / 2)
    assert {each.group: each.mae_days for each in result.by_state} == {"Quick": quick, "Slow": slow}
    assert [(each.group, each.mae_days) for each in result.by_prefix] == [("1", result.mae_days)]


def test_splits_are_pooled(exam):
    answers = [point_answers(exam, np.full(len(exam.test), days * DAY), days) for days in (2.0, 12.0)]
    result = time_result("two", answers)
    assert (result.predictions, result.mae_days, result.training_seconds) == (20, (4 + 6) / 2, 7)


def test_a_range_covers_its_ends_and_nothing_beyond(exam):
    ranges = np.tile(np.array([2.0, 3.0, 9.9]) * DAY, (len(exam.test), 1))
    assert time_result("range", [ranged_answers(exam, ranges, None)]).coverage == 0.5


def test_counting_down_starts_from_the_latest_event(exam):
    """Always a day too long at an event, and exact while a case is silent."""
    truth = exam.test.remaining + DAY * ~exam.probes
    looks = time_result("waits", [ranged_answers(exam, np.tile(truth, (3, 1)).T, None)]).open_cases
    assert looks.moments == pytest.approx(100, abs=10)
    assert (looks.mae_days, looks.countdown_mae_days) == (0, pytest.approx(1))


@pytest.mark.parametrize(("protocol", "days"), [("strict", [2.6, 2.6]), ("aets", [9, 3.1])])
def test_a_rare_or_new_state_gives_way_to_a_shorter_one_except_as_in_the_paper(protocol, days):
    def through(first, after):
        return [(first, 0), ("Check", 1), ("End", 1 + after)]

    learn, process = log_of([through("Mail", 1)] * 12 + [through("Fax", 9)] * 3)
    test, _ = log_of([through("Fax", 5), through("Pigeon", 5)])
    exam = Exam(Split(protocol, process, learn, test, first_prefix=2))
    np.testing.assert_allclose(time_baselines(exam)[STATE_MEAN][exam.events] / DAY, days)


def outcome_exam(endings, alert_on):
    stories = [[(first, 0), (last, 1)] for first, last in endings] * 5
    activities = {last.lower(): [last] for _, last in endings if last != "Fix"}
    outcome = {"activities": activities, "otherwise": "fixed", "alert_on": alert_on}
    return Exam(strict_split(*log_of(stories, outcome=outcome)))


def test_outcome_figures():
    """Three of four calls are refused, and one of six mails."""
    calls, mails = [("Call", "Refuse")] * 3 + [("Call", "Fix")], [("Mail", "Refuse")] + [("Mail", "Fix")] * 5
    by_state, constant = baseline_results(outcome_exam(calls + mails, ["refuse"]))
    assert (by_state.outcome, by_state.predictions, by_state.positives) == ("refuse", 10, 4)
    assert (by_state.threshold, by_state.precision, by_state.recall, by_state.f1) == (0.75,) * 4
    assert by_state.auc == pytest.approx((3 / 4 + 5 / 6) / 2)
    assert by_state.roc == [(0, 0), (0.1667, 0.75), (1, 1)]
    assert by_state.state_auc == pytest.approx(0.5) == constant.auc


def test_of_several_outcomes_the_unwanted_come_first_and_together():
    exam = outcome_exam([("Open", last) for last in ("Fix", "Drop", "Refuse", "Fix")], ["drop", "refuse"])
    certain = np.eye(3)[exam.test.of_case("outcome")]
    found = list(outcome_results(exam, "oracle", certain, 0.5))
    assert [each.positives for each in found] == [2, 1, 1, 2]
    assert (set(found[0].outcome.split(" or ")), found[-1].outcome) == ({"drop", "refuse"}, "fixed")
    assert {(each.auc, each.f1) for each in found} == {(1, 1)}


def test_within_states_a_large_state_weighs_more_and_one_of_one_class_nothing():
    truth = np.array([1, 0] * 3 + [1, 0] + [1] * 9, bool)
    score = np.array([0.9, 0.1] * 3 + [0.5, 0.5] + [0.0] * 9)
    states = np.repeat(["sorted", "tied", "all alike"], [6, 2, 9])
    assert state_auc(truth, score, states) == pytest.approx(1 - 0.25 * 0.25 / 2)
    assert state_auc(truth[8:], score[8:], states[8:]) is None
