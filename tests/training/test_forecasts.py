"""What `auto` learns from logs whose truth is known."""

import numpy as np
import pytest

from stream_app.forecast.moments import EVENT
from stream_app.process.process_file import amended
from stream_app.training.train import train
from tests.papers.logs import open_examples
from tests.training.tickets import HOUR, hours_left, tickets, varied, wait


def two_teams(count, seed):
    teams = np.random.default_rng(seed).choice(["quick", "slow"], count)
    return tickets(varied(10, count, seed) * np.where(teams == "slow", 3, 1), teams, sla={"within": "30h"})


@pytest.fixture(scope="module")
def model():
    return train(*two_teams(1_500, seed=0))


@pytest.fixture(scope="module")
def unseen(model):
    return open_examples(two_teams(2_000, seed=1)[0], model)


@pytest.mark.parametrize(("team", "median"), [("quick", 10), ("slow", 30)])
def test_an_attribute_moves_the_forecast(model, team, median):
    assert hours_left(model, team)[1] == pytest.approx(median, rel=0.2)


@pytest.mark.parametrize("at_event", [True, False])
def test_ranges_cover_four_in_five(model, unseen, at_event):
    asked = unseen.take((unseen.moments["trigger"] == EVENT) == at_event)
    low, middle, high = model.forecast(asked.moments).remaining.T
    assert ((low >= 0) & (low <= middle) & (middle <= high)).all()
    assert ((low <= asked.remaining) & (asked.remaining <= high)).mean() == pytest.approx(0.8, abs=0.05)


def test_breach_probabilities_come_true(model, unseen):
    asked = unseen.take(~unseen.moments["overdue"])
    chance, late = model.forecast(asked.moments).breach, asked.of_case("late")
    fifths = (chance * 5).astype(int)
    assert len(np.unique(fifths)) >= 4
    assert np.abs(np.bincount(fifths, late - chance)).sum() / len(chance) < 0.05


def test_a_silent_case_is_not_counted_down_to_nothing():
    """Most tickets close within hours. One that has not is among those that take a hundred."""
    stuck = np.random.default_rng(0).random(800) < 0.25
    model = train(*tickets(varied(np.where(stuck, 100, 2), 800, spread=0.2), sla={"within": "60h"}))
    first, *_, last = wait(model, hours=13)[0]
    assert first.remaining_seconds.p50 < 4 * HOUR
    assert last.remaining_seconds.p50 == pytest.approx(88 * HOUR, rel=0.2)
    assert first.breach_probability < 0.5 < 0.85 < last.breach_probability


def test_a_lasting_change_is_followed():
    model = train(*tickets(varied(np.repeat([40, 10], [1_000, 500]), 1_500)))
    assert model.metrics["choices"]["half_life"] < 0.5
    assert hours_left(model)[1] == pytest.approx(10, rel=0.25)


def test_a_steady_process_is_not_taken_for_a_changing_one(model):
    assert model.metrics["choices"]["half_life"] in (None, 0.5)


def test_given_states_are_kept():
    log, process = tickets(varied(10, 60))
    model = train(log, amended(process, states={"abstraction": "set", "horizon": 7}))
    assert (model.states.abstraction, model.states.horizon) == ("set", 7)
