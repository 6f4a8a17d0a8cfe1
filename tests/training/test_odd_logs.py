"""Logs with next to nothing in them get a sound model or a clear refusal."""

import numpy as np
import pytest

from stream_app.errors import InputError
from stream_app.logs.sample import sample_process
from stream_app.training.summary import summary
from stream_app.training.train import train
from tests.papers.logs import desk, invoices, open_examples
from tests.training.tickets import hours_left, tickets, varied

pytestmark = pytest.mark.filterwarnings("error")

EVERYTHING = {
    "attributes": {"categorical": ["team"], "numeric": ["amount"]},
    "outcome": {
        "activities": {"refused": ["B"], "lost": ["C"]},
        "otherwise": "done",
        "alert_on": ["refused"],
    },
}


def assert_sound(log, process):
    model = train(log, process)
    forecast = model.forecast(open_examples(log, model).moments)
    assert (np.diff(forecast.remaining, prepend=0) >= 0).all()
    assert forecast.breach is None or ((forecast.breach >= 0) & (forecast.breach <= 1)).all()
    assert forecast.outcome is None or np.allclose(forecast.outcome.sum(axis=1), 1, atol=1e-3)
    assert "nan" not in summary(model)
    return model


@pytest.mark.parametrize(
    ("rows", "found"),
    [
        ([(1, "Open", 0), (1, "Close", 1)], "found 1 among 1"),
        ([(case, "Open", case) for case in range(50)], "found 0 among 50"),
    ],
    ids=["one case", "one event each"],
)
def test_too_little_is_refused(rows, found):
    with pytest.raises(
        InputError, match=f"expected at least 10 finished cases of two or more events, {found}"
    ):
        train(*desk(rows))


def test_an_end_that_never_occurs_is_named():
    with pytest.raises(InputError, match="found 0 among 30; a case finishes at 'Done'"):
        train(*tickets(varied(5, 30), cases={"end_activities": ["Done"]}))


def test_one_activity_and_constant_attributes():
    rows = [(case, "A", case + 3 * step, "desk", 1.0) for case in range(60) for step in range(3)]
    model = assert_sound(*desk(rows, sla={"within": "5h"}, **EVERYTHING))
    assert model.metrics["validation"]["mae_seconds"] < 600


def test_ten_cases_are_enough():
    assert hours_left(assert_sound(*tickets([4] * 10, sla={"within": "5h"})))[1] == pytest.approx(4, rel=0.01)


def test_cases_that_all_start_at_once():
    rows = [(case, *step) for case in range(40) for step in (("Open", 0), ("Close", 1 + case % 7))]
    assert_sound(*desk(rows, sla={"within": "5h"}))


def test_an_sla_that_outlasts_the_log():
    model = assert_sound(*tickets(varied(5, 100), sla={"within": "900d"}))
    assert model.alarms.breach_threshold is None


def test_an_sla_that_applies_to_no_case():
    model = assert_sound(*tickets(varied(5, 100), sla={"by": "team", "targets": {"another": "1h"}}))
    assert model.metrics["sla_alerts"]["cases"] == 0


@pytest.mark.parametrize("seed", range(18))
def test_any_small_log_trains_or_is_refused(seed):
    random = np.random.default_rng(seed)
    scale = random.choice([0.001, 1, 1_000])
    rows = [
        (case, str(random.choice(list("ABCD"))), float(time), f"team {random.integers(3)}", random.normal())
        for case in range(random.integers(12, 60))
        for time in scale * (random.integers(20) + random.integers(0, 9, random.integers(1, 7)).cumsum())
    ]
    ends = {"end_activities": ["D"] * (seed % 2)}
    sla = {
        "within": f"{max(1, int(scale * 3_600 * random.integers(1, 25)))}s",
        "pause_during": ["A"] * (seed % 3),
    }
    try:
        assert_sound(*desk(rows, cases=ends, sla=sla, **EVERYTHING))
    except InputError as refusal:
        assert "expected at least 10 finished cases" in str(refusal)


def test_an_unknown_predictor_gets_a_suggestion():
    with pytest.raises(InputError, match="unknown predictor 'bosted'; did you mean 'boosted'"):
        train(invoices(), sample_process(), "bosted")
