"""A case as bytes, which is what users keep in Redis."""

from base64 import b64decode
from random import Random

import pytest

from stream_app.cases.reading import read_case, read_cases
from stream_app.engine.open_cases import open_since
from stream_app.errors import ServiceError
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
    short = [numbers[:length] + b"\n" + texts for length in range(1, len(numbers))]
    for damaged in [*short, numbers + b"\n" + texts[:-3], numbers + b"\n[null]"]:
        with pytest.raises(ServiceError, match="casecast rebuild"):
            read_case(damaged)


def test_an_id_that_comes_back_after_its_case_was_deleted_is_open_since_then():
    process = desk_model(cases={"keep_closed": "9h", "abandon_after": "1h"}).process
    history = [("new", "Close", 0), ("again", "Close", 0), ("done", "Close", 1), ("again", "Work", 5)]
    events = [Event(case, activity, at(hour)) for case, activity, hour in [*history, ("new", "Open", 20)]]
    assert open_since(process, events) == {"again": at(0), "new": at(20)}


# Never rewrite this: every later release must open what format 1 stored.
FORMAT_1 = b64decode(
    "vwHpsPGPzv3mzUmB4JTswGOBurcDAQHB55kBDwIBmMj3sqf7pp1IAgBgwOeZAQMHAYC6twMCAAAAAAAAQNmmuci3yB4A4AGAxbkP"
    "gYrzHsEBwOihGgHvAQEBgJTr3AMEAQF3AQGAlOvcAwQBAv+QHKA4wHDB6KEazDqA0Lsbgbq3A4H07gYOAgMCCQOArqYKBQIBCQWB"
    "0LsbAwYHBQiAgICAgICA9D8FCc06BQrFEwpbbnVsbCwiVC0xIiwiT3BlbiIsIldvcmsiLFsidG9sZCAwLjgiXSwiZHVlIiwicHJp"
    "b3JpdHkiLCJoaWdoIiwicmlzayIsInJlZnVzZWQiLCJmaXhlZCJd"
)


def test_a_case_of_format_1_goes_on_as_if_it_had_never_been_stored():
    outcome = {"activities": {"refused": ["Refuse"]}, "otherwise": "fixed", "alert_on": ["refused"]}
    whole, resumed = Desk(sla=SLA, outcome=outcome), Desk(sla=SLA, outcome=outcome)
    whole.event(0, "Open", risk=0.75, priority="high", event_id="e-1")
    whole.event(1, "Work", lifecycle="start", due=at(9))
    whole.predictions, whole.alerts, resumed.monitor.store.cases["T-1"] = [], [], FORMAT_1
    assert read_case(FORMAT_1) == read_case(whole.monitor.store.cases["T-1"])
    for desk in (whole, resumed):
        desk.event(0, "Open", event_id="e-1")
        desk.event(10, "Close")
    assert (resumed.predictions, resumed.alerts) == (whole.predictions, whole.alerts)
    assert resumed.statuses == [("breached", 9), ("resolved", 10), ("resolved", 10)]
