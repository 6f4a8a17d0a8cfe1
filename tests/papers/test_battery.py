"""What every predictor must do. A new recipe is tested without a word here."""

from itertools import zip_longest

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from stream_app.forecast.bundle import load_bundle, save_bundle, versioned
from stream_app.forecast.moments import EVENT, UNDECIDED
from stream_app.logs.sample import sample_process
from stream_app.replay.monitor import Monitor
from stream_app.training.recipes import OUTCOME_PREDICTORS, TIME_PREDICTORS
from stream_app.training.train import train
from tests.papers.logs import desk, invoices, open_examples

PAIRS = list(zip_longest(TIME_PREDICTORS, OUTCOME_PREDICTORS, fillvalue="average"))
BRIEFLY = {"aets": {"most_steps": 240}}


@pytest.fixture(scope="module", params=PAIRS, ids="+".join)
def names(request):
    return request.param


@pytest.fixture(scope="module")
def model(names):
    return train(invoices(), sample_process(), *names, seed=3, options=BRIEFLY)


@pytest.fixture(scope="module")
def unseen(model):
    """The events and silences of other cases."""
    return open_examples(invoices(120, seed=1), model)


def raw(model, moments):
    """Before the model's rounding, which would hide a difference in the last bits."""
    time = model.time
    return np.column_stack(
        [time.remaining(moments), time.breach(moments), model.outcome.probabilities(moments)]
    )


def some(examples):
    return examples.moments.take(np.arange(0, len(examples), 7))


def test_it_learns_more_than_a_constant(model, unseen):
    events = unseen.take(unseen.moments["trigger"] == EVENT)
    forecast, truth = model.forecast(events.moments), events.remaining
    low, middle, high = forecast.remaining.T
    assert np.abs(middle - truth).mean() < 0.95 * np.abs(np.median(truth) - truth).mean()
    assert 0.6 < ((low <= truth) & (truth <= high)).mean() < 0.95
    assert roc_auc_score(events.of_case("late"), forecast.breach) > 0.65
    undecided = events.moments["outcome"] == UNDECIDED
    assert roc_auc_score(events.of_case("outcome")[undecided], forecast.outcome[undecided, 1]) > 0.55


def test_its_answers_are_numbers_and_probabilities(model, unseen):
    answers = raw(model, some(unseen))
    assert np.isfinite(answers).all()
    assert ((answers[:, 3:] >= 0) & (answers[:, 3:] <= 1)).all()
    np.testing.assert_allclose(answers[:, 4:].sum(axis=1), 1, atol=1e-6)


def test_predicting_changes_nothing(model, unseen):
    moments = some(unseen)
    rows, first = moments.rows.tobytes(), raw(model, moments)
    assert moments.rows.tobytes() == rows
    assert versioned(model).version == model.version
    np.testing.assert_array_equal(raw(model, some(unseen)), first)


@pytest.mark.parametrize("size", [1, 37])
def test_a_batch_equals_its_parts(model, unseen, size):
    moments = some(unseen)
    parts = [raw(model, moments.take(slice(start, start + size))) for start in range(0, 37, size)]
    np.testing.assert_array_equal(np.concatenate(parts), raw(model, moments)[:37])


def test_saving_loses_nothing(model, unseen, tmp_path):
    save_bundle(model, tmp_path / "bundle")
    loaded = load_bundle(tmp_path / "bundle")
    assert loaded.version == model.version
    np.testing.assert_array_equal(raw(loaded, some(unseen)), raw(model, some(unseen)))


def test_a_seed_repeats(model, names):
    assert train(invoices(), sample_process(), *names, seed=3, options=BRIEFLY).version == model.version


@pytest.mark.filterwarnings("error")
def test_what_it_never_saw_gets_an_answer(model):
    strange = [
        ("Something new", {"department": "New", "amount": 1e30, "line_items": -1e30}),
        ("Check invoice", {}),
        ("Pay invoice twice", {"clerk": "Nobody", "amount": 0}),
    ]
    events = [
        {"case_id": year, "activity": activity, "timestamp": f"{year}-01-01T00:00:00Z", "attributes": values}
        for year in (1999, 2060)
        for activity, values in strange * 100
    ]
    monitor = Monitor(model)
    predictions = monitor.feed(*events).predictions + monitor.tick("2060-01-20T00:00:00Z").predictions
    assert len(predictions) > len(events)
    assert predictions[0].basis == "global"
    for each in predictions:
        assert 0 <= each.remaining_seconds.p10 <= each.remaining_seconds.p50 <= each.remaining_seconds.p90
        assert each.remaining_seconds.p50 < 10 * 365 * 86_400
        assert sum(each.outcome.values()) == pytest.approx(1, abs=1e-3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("hours", [0, 5])
def test_a_dozen_identical_cases_are_enough(names, hours):
    """No attribute has a value, no case is refused, and at 0 hours no time passes."""
    log, process = desk(
        [
            (case, *step, None, None)
            for case in range(12)
            for step in (("Open", case), ("Close", case + hours))
        ],
        attributes={"categorical": ["team"], "numeric": ["amount"]},
        outcome={"activities": {"refused": ["Refuse"]}, "otherwise": "fixed", "alert_on": ["refused"]},
        sla={"within": "1d"},
    )
    model = train(log, process, *names, options=BRIEFLY)
    opening = {"case_id": "new", "activity": "Open", "timestamp": "2024-03-05T00:00:00Z"}
    (prediction,) = Monitor(model).feed(opening).predictions
    assert prediction.remaining_seconds.p50 == pytest.approx(hours * 3_600, rel=0.1, abs=1)
    assert prediction.outcome["fixed"] > 0.8
