import pytest

from tests.engine.desk import Desk, at, hour_of

REFUSALS = {
    "activities": {"refused": ["Refuse"], "fixed": ["Fix"]},
    "otherwise": "fixed",
    "alert_on": ["refused"],
}
PRIORITIES = {"by": "priority", "targets": {"high": "8h", "1": "4h", "low": "80h"}}


def test_a_silent_case_breaches_at_its_deadline_and_resolves_when_it_ends():
    desk = Desk(sla={"within": "20h"})
    desk.event(0, "Open")
    desk.event(3, "Work", risk=0.7)
    desk.tick(20)
    assert desk.statuses == [("at_risk", 3)]
    assert (desk.alerts[0].reasons, desk.alerts[0].probability) == (("told 0.7",), 0.7)
    desk.tick(21)
    desk.event(30, "Close")
    desk.event(30.5, "Mail")
    assert desk.statuses == [("at_risk", 3), ("breached", 20), ("resolved", 30)]
    assert desk.alerts[-1].reasons == ("Finished after the deadline",)


def test_ending_right_on_the_deadline_is_in_time():
    desk = Desk(sla={"within": "20h"})
    desk.event(0, "Open")
    desk.event(20, "Work")
    assert desk.event(20, "Close").breach_probability == 0
    desk.tick(100)
    assert desk.statuses == []


def test_an_end_that_was_in_time_but_arrives_late_takes_the_breach_back():
    desk = Desk(sla={"within": "20h"})
    desk.event(0, "Open")
    desk.tick(21)
    assert desk.event(19, "Close").breach_probability == 0
    assert desk.alerts[-1].reasons == ("Finished in time",)


def test_a_wavering_forecast_does_not_flap():
    desk = Desk(sla={"within": "1000h"})
    for hour, risk in enumerate([0.7, 0.5, 0.7, 0.1, 0.5, 0.7, 0.1, 0.7, 0.1]):
        desk.event(hour, "Work", risk=risk)
    desk.event(9, "Close")
    assert desk.statuses == [("at_risk", 0), ("resolved", 3), ("at_risk", 5), ("resolved", 9)]
    assert len({alert.id for alert in desk.alerts}) == 4


def test_a_change_of_priority_keeps_the_time_used_and_paused():
    desk = Desk(sla={**PRIORITIES, "pause_during": ["Wait"]})
    assert hour_of(desk.event(0, "Open", priority="low").deadline) == 80
    desk.event(2, "Wait")
    assert hour_of(desk.event(12, "Work").deadline) == 90
    assert hour_of(desk.event(15, "Work", priority="high").deadline) == 18
    desk.event(16, "Work", priority=1)
    desk.event(17, "Work", priority="low")
    assert desk.statuses == [("breached", 16), ("resolved", 17)]


def test_a_case_whose_sla_no_longer_applies_resolves_its_alert():
    desk = Desk(sla=PRIORITIES)
    desk.event(0, "Open", priority="high", risk=0.9)
    exempt = desk.event(1, "Work", priority="planned")
    assert (exempt.deadline, exempt.breach_probability) == (None, None)
    desk.tick(500)
    assert desk.statuses == [("at_risk", 0), ("resolved", 1)]


def test_a_paused_case_cannot_breach_and_its_deadline_moves():
    desk = Desk(sla={"within": "10h", "pause_during": ["Wait"]})
    desk.event(0, "Open")
    desk.event(4, "Wait", lifecycle="start")
    assert hour_of(desk.event(50, "Wait").deadline) == 56
    assert hour_of(desk.event(60, "Work", lifecycle="start").deadline) == 66
    desk.event(70, "Work")
    desk.tick(100)
    assert desk.statuses == [("breached", 76)]


def test_the_clock_has_its_own_start_and_stop_and_resumes_on_reopening():
    desk = Desk(sla={"within": "10h", "start_attribute": "opened_at", "stop_at": ["Resolve"]})
    assert hour_of(desk.event(2, "Open", opened_at=at(0), risk=0.9).deadline) == 10
    desk.event(6, "Resolve", risk=0)
    desk.event(100, "Close")
    assert hour_of(desk.event(200, "Work").deadline) == 204
    desk.tick(300)
    assert desk.statuses == [("at_risk", 2), ("resolved", 6), ("breached", 204)]


def test_a_case_may_carry_its_deadline_and_have_it_moved():
    desk = Desk(sla={"within": "50h", "deadline_attribute": "due"})
    assert hour_of(desk.event(0, "Open").deadline) == 50
    desk.event(1, "Work", due="2024-03-04T05:00:00Z")
    desk.event(7, "Work", due=at(9))
    desk.tick(10)
    assert desk.statuses == [("breached", 5), ("resolved", 7), ("breached", 9)]


def test_a_case_that_is_born_late_and_finished_is_reported_once():
    desk = Desk(sla={"deadline_attribute": "due"})
    desk.event(5, "Close", due=at(1))
    desk.event(5.5, "Mail")
    assert desk.statuses == [("breached", 5), ("resolved", 5)]


def test_the_clock_counts_working_hours():
    desk = Desk(sla={"within": "10h", "calendar": {"hours": "09:00-17:00"}})
    friday = 4 * 24
    desk.event(friday + 16, "Open")
    desk.tick(500)
    assert desk.timers[:3] == [friday + 16.5, friday + 17, 7 * 24 + 9.5]
    assert desk.statuses == [("breached", 8 * 24 + 10)]


@pytest.mark.parametrize(
    ("activities", "known", "statuses"),
    [
        (["Refuse", "Fix", "Close"], "refused", [("breached", 1), ("resolved", 3)]),
        (["Fix", "Refuse", "Close"], "fixed", [("resolved", 1)]),
        (["Work", "Close"], "fixed", [("resolved", 2)]),
    ],
)
def test_the_first_deciding_activity_makes_the_outcome_known(activities, known, statuses):
    desk = Desk(outcome=REFUSALS)
    opening = desk.event(0, "Open", risk=0.75)
    assert (opening.outcome, opening.known_outcome) == ({"fixed": 0.25, "refused": 0.75}, None)
    closing = [desk.event(hour, activity) for hour, activity in enumerate(activities, 1)][-1]
    assert (closing.known_outcome, closing.outcome[known]) == (known, 1)
    assert desk.statuses == [("at_risk", 0), *statuses]
    assert {alert.type for alert in desk.alerts} == {"outcome"}


def test_an_outcome_attribute_is_read_only_at_the_end():
    desk = Desk(outcome={"attribute": "status", "alert_on": ["refused"]})
    assert desk.event(0, "Open", status="refused").known_outcome is None
    assert desk.event(0.5, "Close").outcome == {"fixed": 0, "refused": 1}
    assert desk.event(5, "Work").known_outcome is None
    unlisted = desk.event(6, "Close", status="withdrawn")
    assert (unlisted.known_outcome, unlisted.outcome) == ("withdrawn", {"fixed": 0, "refused": 0})
    assert desk.statuses == [("breached", 0.5), ("resolved", 0.5)]
