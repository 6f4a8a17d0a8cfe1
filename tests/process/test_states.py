import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.errors import InputError
from stream_app.forecast.state_index import StateIndex
from stream_app.process.states import state_name
from stream_app.process.system_file import read_system, to_dot, to_json
from stream_app.process.transition_system import OFF_MODEL, Transition, TransitionSystem, mine, walk

# Trace 101558 of Table 1 in Ni et al.
PAPER_TRACE = (
    "Urine Source",
    "Arterial Base Excess",
    "Arterial Base Excess",
    "Platelets",
    "Ectopy Frequency",
)

TICKETS = TransitionSystem(
    initial="new",
    transitions=[
        Transition("new", "Open", "queued"),
        Transition("queued", "Take", "in hand"),
        Transition("in hand", "Note", "in hand"),
        Transition("queued", "Note", "queued"),
        Transition("in hand", "Close", "done"),
    ],
)


def path_of(trace, drawn=None):
    *_, path = walk(trace, drawn)
    return path


@pytest.mark.parametrize(
    ("abstraction", "horizon", "expected"),
    [
        ("set", "all", "{Arterial Base Excess, Ectopy Frequency, Platelets, Urine Source}"),
        ("multiset", "all", "[Arterial Base Excess *2, Ectopy Frequency, Platelets, Urine Source]"),
        ("sequence", "all", " > ".join(PAPER_TRACE)),
        ("sequence", 2, "Platelets > Ectopy Frequency"),
        ("multiset", 4, "[Arterial Base Excess *2, Ectopy Frequency, Platelets]"),
        ("set", 1, "{Ectopy Frequency}"),
    ],
)
def test_the_papers_worked_example(abstraction, horizon, expected):
    assert state_name(path_of(PAPER_TRACE), abstraction, horizon) == expected


NAMES = st.sampled_from(["A", "B", "A > B", "A, B", "A *2", '"A"', "(start)", "A >", "> B", "..."])
TRACES = st.lists(NAMES, max_size=3) | st.lists(st.sampled_from("AB"), min_size=17, max_size=18)
BY_DEFINITION = {"sequence": tuple, "multiset": Counter, "set": set}


@settings(derandomize=True, max_examples=400)
@given(TRACES, TRACES, st.sampled_from(list(BY_DEFINITION)), st.sampled_from([1, 2, 16, "all"]))
def test_two_traces_share_a_name_exactly_when_they_share_a_state(first, second, abstraction, horizon):
    states = [BY_DEFINITION[abstraction](t if horizon == "all" else t[-horizon:]) for t in (first, second)]
    names = [state_name(path_of(trace), abstraction, horizon) for trace in (first, second)]
    assert (names[0] == names[1]) == (states[0] == states[1])


def test_a_long_sequence_remembers_how_it_began():
    first, second = (path_of(start + "C" * 20) for start in "AB")
    assert state_name(first, "sequence", "all") != state_name(second, "sequence", "all")
    assert len(first.recent) == 16


def test_mining_counts_transitions_and_skips_ignored_activities():
    system = mine({tuple("ABxC"): 3, tuple("BAC"): 1}, "set", "all", ignore={"x"})
    assert set(system.transitions) == {
        Transition("(start)", "A", "{A}", 3),
        Transition("(start)", "B", "{B}", 1),
        Transition("{A}", "B", "{A, B}", 3),
        Transition("{B}", "A", "{A, B}", 1),
        Transition("{A, B}", "C", "{A, B, C}", 4),
    }
    assert system.final == ["{A, B, C}"]


@pytest.mark.parametrize(
    ("trace", "expected"),
    [("ABC", ("A > B > C", "state", 1)), ("XBC", ("X > B > C", "shorter_horizon", 2)),
     ("XC", ("X > C", "shorter_horizon", 3)), ("CX", ("C > X", "global", 0))],
)  # fmt: skip
def test_an_unseen_state_falls_back(trace, expected):
    position = StateIndex("sequence", 3, [(0, "A > B > C"), (1, "B > C"), (2, "C")]).locate(path_of(trace))
    assert (position.state, position.basis, position.head) == expected


@pytest.mark.parametrize(
    ("trace", "expected"),
    [([], "new"), (["Open", "Note"], "queued"), (["Open", "Take", "Note"], "in hand"),
     (["Open", "Lose"], OFF_MODEL), (["Open", "Lose", "Note"], OFF_MODEL), (["Lose", "Take"], "in hand")],
)  # fmt: skip
def test_a_case_walks_a_hand_drawn_system(trace, expected):
    assert StateIndex("sequence", 3, supplied=TICKETS).locate(path_of(trace, TICKETS)).state == expected


def test_an_exported_system_can_be_supplied_again(tmp_path):
    system = mine({PAPER_TRACE: 2}, "multiset", 2)
    (tmp_path / "states.json").write_text(to_json(system))
    assert read_system(tmp_path / "states.json") == system


def test_names_stay_text_in_dot():
    assert r'[label="say \"hi\" \\N &amp;lt; (1)"]' in to_dot(mine({('say "hi" \\N &lt;',): 1}, "set", 1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"transitions": [{"from": "a", "activity": "x", "to": "b"}]}, "`initial` state"),
        (
            {"initial": "a", "transitions": [{"from": "a", "activity": "x", "to": t} for t in "bc"]},
            "one state",
        ),
        ({"format": 2, "transitions": []}, "format"),
        ({"horizon": 0, "transitions": []}, "horizon"),
        ({"transitions": [{"from": "a", "to": "b"}]}, "activity"),
    ],
)
def test_a_bad_system_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "states.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        read_system(tmp_path / "states.json")
