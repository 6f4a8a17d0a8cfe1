import json

from stream_app.engine.messages import json_lines
from stream_app.engine.records import Backfill
from stream_app.process.event import Event
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE
from tests.engine.desk import Desk, at, hour_of


def test_a_prediction_as_published():
    desk = Desk(sla={"within": "5d"})
    desk.event(8, "Open")
    published = json.loads(json_lines([desk.event(9.5, "Work", lifecycle="start", risk=0.11)]))
    assert published.pop("id")
    assert published == {
        "process": "desk",
        "case_id": "T-1",
        "seq": 2,
        "trigger": "event",
        "as_of": "2024-03-04T09:30:00Z",
        "activity": "Work",
        "state": "Open",
        "basis": "state",
        "closed": False,
        "elapsed_seconds": 5400,
        "remaining_seconds": {"p10": 3600, "p50": 7200, "p90": 14400},
        "expected_end": "2024-03-04T11:30:00Z",
        "deadline": "2024-03-09T08:00:00Z",
        "breach_probability": 0.11,
        "outcome": None,
        "known_outcome": None,
        "model": "",
    }


def test_only_completions_of_activities_that_count_move_a_case():
    desk = Desk(states={"ignore": ["Comment"]})
    events = [("Open", "start"), ("Open", None), ("Comment", None), ("Work", "schedule"), (" Work ", None)]
    events += [("Work", None), ("Escalate", None)]
    seen = [desk.event(0, activity, lifecycle=lifecycle) for activity, lifecycle in events]
    assert [(each.state, each.basis) for each in seen] == [
        ("(start)", "global"),
        *[("Open", "state")] * 3,
        ("Open > Work", "state"),
        ("Work > Work", "shorter_horizon"),
        ("Work > Escalate", "global"),
    ]


def test_a_repeated_id_changes_nothing_while_it_is_among_the_last_sixteen():
    desk = Desk()
    desk.event(0, "Open", event_id="first")
    for _ in range(15):
        desk.event(0, "Work")
    assert desk.event(50, "Close", event_id="first") is None
    assert desk.event(0, "Work").seq == 17
    assert desk.event(0, "Open", event_id="first").seq == 18


def test_a_late_event_counts_and_does_not_move_time_back():
    desk = Desk(sla={"within": "200h"})
    desk.event(5, "Work")
    late = desk.event(3, "Open")
    assert (late.seq, hour_of(late.as_of), late.elapsed_seconds, hour_of(late.deadline)) == (2, 5, 7200, 203)


def test_without_an_sla_a_silent_case_is_rescored_at_doubling_idle_times():
    desk = Desk()
    desk.event(10, "Open")
    desk.tick(18)
    assert desk.timers == [11, 12, 14]
    desk.event(20, "Work")
    desk.tick(22.5)
    assert desk.timers == [11, 12, 14, 18, 21, 22]


def test_with_an_sla_it_is_rescored_at_each_twentieth_and_then_at_doubling_idle_times():
    desk = Desk(sla={"within": "40h"})
    desk.event(0, "Open")
    desk.tick(300)
    assert desk.timers == [*range(2, 41, 2), 64, 128, 256]


def test_an_end_settles_and_a_later_event_reopens():
    desk = Desk()
    desk.event(0, "Open")
    assert not desk.event(0.1, "Close", lifecycle="start").closed
    closing, settling, reopening = desk.event(0.5, "Close"), desk.event(1.5, "Mail"), desk.event(1.6, "Work")
    assert [each.closed for each in (closing, settling, reopening)] == [True, True, False]
    assert (settling.remaining_seconds.p90, hour_of(settling.expected_end)) == (0, 0.5)
    assert desk.event(2, "Work", case_end=True).closed


def test_a_closed_case_is_deleted_and_its_id_then_starts_a_new_case():
    desk = Desk(cases={"keep_closed": "2h"})
    first = desk.event(0, "Close")
    desk.tick(2)
    assert list(desk.monitor.store.cases) == ["T-1"]
    desk.tick(2.1)
    assert not desk.monitor.store.cases
    second = desk.event(3, "Close")
    assert (second.seq, desk.timers) == (1, [])
    assert second.id.split("-")[0] != first.id.split("-")[0]


def test_an_abandoned_case_is_deleted_without_finishing_and_its_alert_resolved():
    desk = Desk(sla={"within": "2h"}, cases={"abandon_after": "10h"})
    desk.event(0, "Open")
    desk.tick(1000)
    assert desk.statuses == [("breached", 2), ("resolved", 10)]
    assert not desk.monitor.store.cases
    assert not any(each.closed for each in desk.predictions)


def test_old_events_that_arrive_now_are_not_taken_for_an_abandoned_case():
    desk = Desk(cases={"abandon_after": "10h"})
    desk.tick(1000)
    desk.event(0, "Open")
    desk.tick(1001)
    assert desk.event(1, "Work").seq == 2


def test_a_forgotten_case_is_gone():
    desk = Desk()
    desk.event(0, "Open")
    desk.monitor.forget("T-1")
    assert desk.tick(100) is None
    assert desk.event(101, "Work").seq == 1


def test_a_backfilled_case_is_scored_once_as_of_now_however_often_it_is_sent():
    desk = Desk(sla={"within": "20h"})
    history = Backfill("T-1", [Event("T-1", "Open", at(0)), Event("T-1", "Work", at(15))], at(30))
    desk.keep(desk.monitor.advance(then=[history, history]))
    assert [(each.seq, hour_of(each.as_of)) for each in desk.predictions] == [(2, 30)]
    assert desk.statuses == [("breached", 30)]


def test_a_case_takes_no_more_distinct_activities_than_the_limit():
    desk = Desk()
    names = [f"step {number}" for number in range(MAX_ACTIVITIES_PER_CASE + 1)]
    events = [
        {"case_id": "T-1", "activity": name, "timestamp": at(0)} for name in [*names, names[0], "Close"]
    ]
    last = desk.keep(desk.monitor.feed({"case_id": "T-1"}, *events))
    assert [letter.reason for letter in desk.dead_letters] == ["missing_field", "too_many_activities"]
    assert desk.dead_letters[1].event["activity"] == names[-1]
    assert (last.seq, last.closed) == (MAX_ACTIVITIES_PER_CASE + 2, True)
