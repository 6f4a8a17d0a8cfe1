from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from stream_app.forecast.aets.encoding import BINS
from stream_app.forecast.moments import EVENT
from stream_app.forecast.vocabulary import FIRST_CODE
from stream_app.logs.sample import sample_process
from stream_app.process.process_file import amended
from stream_app.process.times import HOUR
from stream_app.training.aets import fit, perceptrons
from stream_app.training.aets.network import repeatable, train_network
from stream_app.training.aets.perceptrons import PerState, Prefixes, fine_tune, perceptron
from stream_app.training.aets.settings import RANGES, Settings
from stream_app.training.aets.vectors import learn_encoding
from stream_app.training.material import events_of
from stream_app.training.preparation import prepare
from stream_app.training.recipes import TIME_PREDICTORS
from tests.papers.logs import desk, invoices

BRIEF = Settings(most_steps=90)


def material_of(log, process, **states):
    return prepare(log, amended(process, sla=None, states=states), TIME_PREDICTORS["aets"])


def encoded(abstraction, horizon="all"):
    """The paper's example, A B B C D, after each event. The cases start a day apart on a Monday."""
    rows = [
        (case, activity, 24 * case + step, "ab"[case % 2], float(case))
        for case in range(20)
        for step, activity in enumerate("ABBCDE")
    ]
    log, process = desk(rows, attributes={"categorical": ["team"], "numeric": ["amount"]})
    material = material_of(log, process, abstraction=abstraction, horizon=horizon)
    moments = events_of(material.examples).moments
    vectors = learn_encoding(moments, material.states, "UTC", events=2).encode(moments)
    return vectors.hot - vectors.padding[:-1, None], vectors.bag, moments.vocabulary.activity_codes


@pytest.mark.parametrize(
    ("abstraction", "horizon", "expected"),
    [
        ("set", "all", [1, 1, 1, 1, 0]),
        ("multiset", "all", [1, 2, 1, 1, 0]),
        ("multiset", 4, [0, 2, 1, 1, 0]),
        ("set", 2, [0, 0, 1, 1, 0]),
    ],
)
def test_a_set_or_multiset_is_encoded_as_in_the_paper(abstraction, horizon, expected):
    _, bag, codes = encoded(abstraction, horizon)
    assert [bag[4, codes[activity]] for activity in "ABCDE"] == expected
    assert not bag[4, :FIRST_CODE].any()


def test_a_sequence_is_its_latest_activities_and_is_padded_with_zeros():
    blocks, bag, codes = encoded("sequence", 2)
    assert blocks[-2:, 4].tolist() == [codes["D"], codes["C"]]
    assert blocks[-2:, 0].tolist() == [codes["A"], 0]
    assert not bag.size


def test_events_bring_their_dates_and_attributes():
    blocks, _, codes = encoded("set")
    activity, _, year, month, weekday, day, hour = blocks[:14].reshape(7, 2, -1)
    assert activity[:, 3].tolist() == [codes["C"], codes["B"]]
    assert [field[0, 3] for field in (year, month, day, hour)] == [1 + 2024 - 1899, 3, 4, 1 + 3]
    assert not blocks[1:14:2, 0].any()  # no event before the first
    firsts = slice(None, None, 5)
    assert len(set(weekday[0, firsts])) == 7
    assert weekday[0, firsts][0] == weekday[0, firsts][7]
    team, amount = blocks[-2:, firsts]
    assert team[0] == team[2] != team[1]
    assert amount[[0, 10, 19]].tolist() == [1, 1 + BINS // 2, BINS]


@pytest.mark.parametrize(
    ("abstraction", "settings"),
    [
        ("sequence", BRIEF),
        ("multiset", replace(BRIEF, tune_encoder=False, code=8)),
        ("set", replace(BRIEF, auto_encoder=False)),
    ],
)
def test_numpy_serves_what_torch_trained(abstraction, settings):
    material = material_of(invoices(), sample_process(), abstraction=abstraction)
    network, moments = train_network(material, settings), material.validation.moments
    in_torch = network.point(moments)
    assert len(np.unique(moments["head"])) > 3
    assert np.ptp(in_torch) > 0.05 * network.unit
    np.testing.assert_allclose(network.export().point(moments), in_torch, atol=1e-5 * network.unit)


def test_fine_tuning_leaves_the_encoder_and_the_first_layer_as_pre_training_did(monkeypatch):
    pretrained = []

    def pretrain(encoder, layers, *rest):
        perceptrons.pretrain(encoder, layers, *rest)
        pretrained.extend(each.clone() for each in (*encoder.parameters(), *layers[0].parameters()))

    def judged_on_its_own_prefixes(states, fit, _, *rest):
        """So few validation cases might turn down every step."""
        return fine_tune(states, fit, fit, *rest)

    monkeypatch.setattr("stream_app.training.aets.network.pretrain", pretrain)
    monkeypatch.setattr("stream_app.training.aets.network.fine_tune", judged_on_its_own_prefixes)
    network = train_network(material_of(invoices(), sample_process()), BRIEF)
    for before, after in zip(pretrained, network.shared.parameters(), strict=True):
        assert torch.equal(before, after)
    assert len(network.states.table.unique(dim=0)) > 1


def test_states_that_look_alike_are_fine_tuned_together_to_their_own_answers():
    heads = torch.arange(1, 41).repeat(100)
    prefixes = Prefixes(torch.full((len(heads), 32), 0.5), heads, heads / 20)
    with repeatable(0):
        states = PerState(perceptron(8, torch.tensor(1.0), Settings())[1:], heads=42)
        start = states.table[41].clone()
        error = fine_tune(states, prefixes, prefixes, rate=3e-3, steps=150)
    assert error < 0.03
    assert torch.equal(states.table[41], start)  # no prefix was in that state


def test_training_starts_from_the_median():
    """From elsewhere, the units saturated on BPIC 2013, and the network gave one answer for good."""
    with repeatable(0):
        first, second, output = perceptron(32, torch.tensor(0.3), Settings())
        answers = output(second(first(torch.randn(100, 32)).sigmoid()).sigmoid())
    assert answers.mean().item() == pytest.approx(0.3, abs=0.01)


def test_the_network_reads_events_and_not_the_clock():
    material = material_of(invoices(), sample_process())
    moments = material.validation.moments.take(material.validation.moments["trigger"] == EVENT)
    aets = train_network(material, BRIEF).export()
    later = moments.replacing({"as_of": moments["as_of"] + 50 * HOUR})
    np.testing.assert_array_equal(aets.point(later), aets.point(moments))


def test_search_tries_the_papers_ranges_and_keeps_the_best(monkeypatch):
    best, tried = Settings(code=8, first_neurons=12, second_neurons=24, learning_rate=1e-3, epochs=80), []

    def distance(material, settings):
        tried.append(settings)
        error = sum(getattr(settings, name) != getattr(best, name) for name in RANGES)
        return SimpleNamespace(error=error, export=lambda: settings)

    monkeypatch.setattr(fit, "train_network", distance)
    material = SimpleNamespace(options={"search": True}, notes={})
    assert fit.fit_aets(material) == best == Settings(**material.notes["aets"])
    assert {each.code for each in tried} == {8, 16, 32, 64}
    assert {each.first_neurons for each in tried} == {8, 12, 16, 24, 32}
    assert {each.second_neurons for each in tried} == {8, 12, 16, 24, 32}
    assert {each.learning_rate for each in tried} == {1e-2, 1e-3, 1e-4}
    assert {each.epochs for each in tried} == {80, 90, 100}
