"""A case as bytes, which is what users keep in Redis."""

from random import Random

import pytest

from stream_app.cases.reading import read_case, read_cases
from stream_app.engine.open_cases import open_since
from stream_app.process.event import Event
from tests.engine.desk import Desk, at, desk_model
from tests.engine.test_invariance import random_records, run

SLA = {"by": "priority", "targets": {"high": "3h"}, "deadline_attribute": "due"}


def test_a_stored_case_gives_back_its_facts():
    desk = Desk(sla=SLA)
    desk.event(0, "Open", case='é"\n', risk=-0.25, priority="high")
    desk.event(1, "Work", case='é"\n', lifecycle="start", due=at(9))
    case = read_case(desk.monitor.store.cases['é"\n'])
    assert (case.id, case.started, case.last, case.seq, case.closed_at) == ('é"\n', at(0), at(1), 2, None)
    assert (case.counts, case.running) == ({"Open": 1}, {"Work": at(1)})
    assert case.attributes == {"risk": -0.25, "priority": "high", "due": at(9)}
    assert [event.activity for event in case.latest_events] == ["Work", "Open"]
    assert case.outlook.deadline == at(9)


@pytest.mark.parametrize("seed", range(5))
def test_cases_read_together_equal_cases_read_alone(seed):
    stored = list(run(random_records(Random(seed), careless=True))[1].values())
    assert len(stored) > 1
    assert read_cases(stored, with_events=True) == list(map(read_case, stored))


def test_a_case_that_is_cut_short_is_refused():
    desk = Desk()
    desk.event(0, "Open")
    numbers, _, texts = desk.monitor.store.cases["T-1"].rpartition(b"\n")
    for length in range(1, len(numbers)):
        with pytest.raises(ValueError, match="damaged"):
            read_case(numbers[:length] + b"\n" + texts)


def test_an_id_that_comes_back_after_its_case_was_deleted_is_open_since_then():
    process = desk_model(cases={"keep_closed": "9h", "abandon_after": "1h"}).process
    history = [("new", "Close", 0), ("again", "Close", 0), ("done", "Close", 1), ("again", "Work", 5)]
    events = [Event(case, activity, at(hour)) for case, activity, hour in [*history, ("new", "Open", 20)]]
    assert open_since(process, events) == {"again": at(0), "new": at(20)}
