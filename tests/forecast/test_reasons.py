"""An alert names what drove it, and nothing else."""

import numpy as np
import pytest

from stream_app.replay.monitor import Monitor
from stream_app.training.train import train
from tests.papers.logs import desk
from tests.training.tickets import LATER, tickets, varied, wait


@pytest.fixture(scope="module")
def model():
    """Legal's cases are late, large ones are refused, and colour means nothing."""
    random, rows = np.random.default_rng(0), []
    for case, took in enumerate(varied(10, 800, spread=0.3)):
        team, colour = random.choice(["sales", "legal"], p=[0.8, 0.2]), random.choice(["red", "blue"])
        amount = 100.0 if random.random() < 0.8 else random.uniform(1_000, 9_000)
        facts = str(team), str(colour), amount
        end = "Refuse" if amount > 100 else "Close", case + took * (6 if team == "legal" else 1)
        rows += [(case, "Open", float(case), *facts), (case, *end, *facts)]
    attributes = {"categorical": ["team", "colour"], "numeric": ["amount"]}
    outcome = {"activities": {"refused": ["Refuse"]}, "alert_on": ["refused"]}
    return train(
        *desk(rows, attributes=attributes, outcome=outcome, sla={"within": "40h", "min_precision": 0.8})
    )


def alerts_on_opening(model, **attributes):
    usual = {"team": "sales", "colour": "red", "amount": 100}
    event = {"case_id": 1, "activity": "Open", "timestamp": LATER, "attributes": usual | attributes}
    return [(alert.type, alert.reasons) for alert in Monitor(model).feed(event).alerts]


def test_a_usual_case_raises_nothing(model):
    assert alerts_on_opening(model) == []


@pytest.mark.parametrize("colour", ["red", "blue"])
def test_the_category_that_makes_a_case_late(model, colour):
    assert alerts_on_opening(model, team="legal", colour=colour) == [("sla", ("team is legal",))]


def test_the_number_that_gets_a_case_refused(model):
    reasons = ("amount is 4,321.57; the median is 100",)
    assert alerts_on_opening(model, amount=4321.567) == [("outcome", reasons)]


def test_silence_is_compared_with_what_is_usual():
    hours = np.where(np.random.default_rng(0).random(1_000) < 0.06, 100.0, 2.0)
    (alert,) = wait(train(*tickets(hours, sla={"within": "60h"})), hours=10)[1]
    assert alert.reasons[0] == "No activity for 3 hours; 9 in 10 cases leave this state within 2 hours"
