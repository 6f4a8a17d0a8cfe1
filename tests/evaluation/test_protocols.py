"""Which cases and moments each protocol learns from and scores."""

import numpy as np
import pytest

from stream_app.errors import InputError
from stream_app.logs.sample import sample_process
from stream_app.process.times import HOUR
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.protocols import holdout_split, splits, strict_split
from tests.papers.logs import MONDAY, desk, invoices


def overlapping(count=50, **sections):
    """One case starts each hour, and takes A B C D E at steps of two hours."""
    rows = [(case, name, case + 2 * step) for case in range(count) for step, name in enumerate("ABCDE")]
    return desk(rows, **sections)


def ids(log):
    return set(log.case_ids())


@pytest.mark.parametrize("split_of", [strict_split, holdout_split])
def test_the_fifth_that_started_last_is_tested(split_of):
    split = split_of(*overlapping())
    assert ids(split.learn) == set(map(str, range(40)))
    assert ids(split.test) == set(map(str, range(40, 50)))


def test_strict_learns_nothing_from_the_test_period():
    split = strict_split(*overlapping())
    assert split.learn.events["timestamp"].max() < split.test.events["timestamp"].min()
    assert len(np.unique(Exam(split).past.case)) == 32  # the other eight were cut short, and are not short
    assert holdout_split(*overlapping()).learn.events.height == 40 * 5


def test_random_splits_share_out_whole_cases_and_repeat():
    log, process = overlapping(100)
    found = splits(log, process, "aets")
    for split in found:
        assert (len(ids(split.learn)), len(split.validation), len(ids(split.test))) == (85, 15, 15)
        assert ids(split.learn) | ids(split.test) == ids(log)
        assert set(split.validation) < ids(split.learn)
        assert len(np.unique(Exam(split).past.case)) == 70
    assert len({frozenset(ids(split.test)) for split in found}) == 5
    assert ids(splits(log, process, "aets")[4].test) == ids(found[4].test)


def test_random_splits_leave_out_cases_of_two_events():
    rows = [(case, name, step) for case in range(60) for step, name in enumerate("ABCD"[: 2 + case % 3])]
    split = splits(*desk(rows), "aets")[0]
    assert ids(split.learn) | ids(split.test) == {str(case) for case in range(60) if case % 3}


@pytest.mark.parametrize(
    ("protocol", "prefixes"), [("strict", [1, 2, 3, 4]), ("holdout", [2, 3, 4]), ("aets", [3, 4])]
)
def test_each_protocol_scores_its_prefixes_and_never_the_last_event(protocol, prefixes):
    exam = Exam(splits(*overlapping(), protocol)[0])
    scored = exam.test.take(exam.events)
    assert scored.moments["seq"].tolist() == prefixes * len(exam.test.cases)
    np.testing.assert_array_equal(scored.remaining, (5 - scored.moments["seq"]) * 2 * 3_600)


def test_published_protocols_make_every_row_a_step():
    split = holdout_split(invoices(), sample_process())
    assert set(split.test.events["lifecycle"]) == {"complete"}
    assert {"Check invoice", "Check invoice + start"} <= set(split.test.events["activity"])
    assert split.test.events["case_end"].sum() == len(ids(split.test))


def test_an_unfinished_case_is_not_scored():
    log, process = overlapping(cases={"end_activities": ["E"]})
    exam = Exam(strict_split(log.before(MONDAY + 53 * HOUR), process))
    assert set(exam.test.case[exam.events | exam.probes]) == {0, 1, 2, 3, 4}


def test_open_cases_are_looked_at_evenly_whatever_their_events():
    exam = Exam(strict_split(*overlapping()))
    looks = exam.test.take(exam.probes)
    assert np.bincount(looks.case).tolist() == [10] * 10
    assert set(np.diff(looks.moments["as_of"])[np.diff(looks.case) == 0]) == {0.8 * HOUR}


def test_an_outcome_is_not_scored_once_it_has_happened():
    exam = Exam(strict_split(*overlapping(outcome={"activities": {"seen": ["C"]}, "otherwise": "not"})))
    assert exam.test.moments["seq"][exam.undecided].tolist() == [1, 2] * 10


@pytest.mark.parametrize("protocol", ["strict", "holdout", "aets"])
def test_too_few_cases_are_refused(protocol):
    with pytest.raises(InputError, match=r"expected at least 20 cases.* found 19"):
        splits(*overlapping(19), protocol)
