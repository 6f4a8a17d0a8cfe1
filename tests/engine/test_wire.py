import json
from random import Random

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple

from stream_app.engine import control
from stream_app.engine.records import Backfill, BadRecordError, Forget, Tick
from stream_app.engine.wire import EventReader
from stream_app.process.event import Event
from stream_app.process.process_file import parse_process
from stream_app.process.times import HOUR
from stream_app.replay.encoding import event_values


def desk(category):
    log = {"case": "c", "activity": "a", "timestamp": "t"}
    sections = {
        "attributes": {"categorical": [category], "numeric": ["amount"]},
        "sla": {"deadline_attribute": "due"},
    }
    return parse_process({"name": "desk", "timezone": "Europe/Rome", "log": log, **sections})


READER = EventReader(desk("priority"))
TIME = 1_709_285_400_000
PLAIN = {"case_id": "7", "activity": "3", "timestamp": "2024-03-01T09:30:00Z"}


def value(**changes):
    return json.dumps(PLAIN | changes).encode()


@pytest.mark.parametrize(
    "changes",
    [
        {"case_id": 7, "activity": 3},
        {"case_id": 7.0, "activity": 3.0},
        {"timestamp": "2024-03-01T10:30:00+01:00"},
        {"timestamp": "2024-03-01 10:30"},
        {"timestamp": "2024-03-01T09:30:00.000400Z"},
        {"timestamp": TIME},
        {"timestamp": TIME // 1000},
        {"timestamp": TIME / 1000},
        {"timestamp": str(TIME)},
        {"lifecycle": "END"},
        {"lifecycle": "Complete"},
        {"lifecycle": None, "event_id": None, "attributes": None, "case_end": None},
        {"event_id": "", "case_end": "false", "unknown": [{"field": 1}]},
        {"note": "[" * 1000},
    ],
)
def test_spellings_of_one_event(changes):
    assert READER.read(value(**changes)) == Event("7", "3", TIME)


@pytest.mark.parametrize(
    ("given_attributes", "expected"),
    [
        ({"priority": 1, "amount": "12.5", "secret": "x"}, ("1", 12.5, None)),
        ({"priority": True, "amount": True}, ("true", 1.0, None)),
        ({"priority": "", "amount": ""}, (None, None, None)),
        ({"due": "2024-03-01T09:30:00Z", "secret": {"a": 1}}, (None, None, TIME)),
    ],
)
def test_only_listed_attributes_are_kept_and_each_in_its_kind(given_attributes, expected):
    assert astuple(READER.read(value(attributes=given_attributes)).attributes) == expected


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (None, "empty"),
        (b"", "empty"),
        (b"case,activity", "not_json"),
        (b'{"case_id": "\xff"}', "not_json"),
        (value(attributes={"amount": float("nan")}), "not_json"),
        (b"[1]", "bad_field"),
        (b'{"case_id": "7", "activity": "A"}', "missing_field"),
        (value(case_id=""), "missing_field"),
        (value(case_id=["7"]), "bad_field"),
        (value(activity="A" * 513), "bad_field"),
        (value(case_id=10**600), "bad_field"),
        (value(attributes={"amount": "much"}), "bad_field"),
        (value(attributes={"amount": "NaN"}), "bad_field"),
        (value(attributes={"amount": 1e300}), "bad_field"),
        (value(attributes={"priority": "x" * 1025}), "bad_field"),
        (value(timestamp="yesterday"), "bad_time"),
        (value(timestamp="01/02/2024"), "bad_time"),
        (value(timestamp=True), "bad_time"),
        (value(timestamp=1e18), "bad_time"),
        (value(timestamp="0001-01-01T00:00:00+05:00"), "bad_time"),
        (value(attributes={"due": "soon"}), "bad_time"),
        (value(timestamp="2099-01-01T00:00:00Z"), "future_time"),
        (value(timestamp=TIME + HOUR + 1), "future_time"),
        (value(lifecycle="In Progress"), "bad_lifecycle"),
        (value(note="x" * 300_000), "too_large"),
        (value()[:-1] + b', "note": ' + b"[" * 300 + b"]" * 300 + b"}", "too_deep"),
        (b"[" * 100_000, "too_deep"),
        (value()[:-1] + b',"":' + b'{"":' * 256 + b"1" + b"}" * 257, "too_deep"),
        (PLAIN | {"activity": "\ud800"}, "bad_field"),
        ("text", "bad_field"),
    ],
    ids=lambda argument: repr(argument)[-40:],
)
def test_a_bad_record_is_refused_with_its_reason(record, reason):
    with pytest.raises(BadRecordError) as refusal:
        READER.read(record, received=TIME)
    assert refusal.value.reason == reason
    assert len(str(refusal.value)) < 300


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["amount", "due", "priority"]), inner)
    ),
    max_leaves=3,
)
FIELDS = st.sampled_from(
    ["case_id", "activity", "timestamp", "lifecycle", "attributes", "event_id", "case_end"]
)


@settings(derandomize=True, max_examples=400)
@given(st.binary() | st.dictionaries(FIELDS, JSON, max_size=2).map(lambda changes: value(**changes)))
def test_any_record_is_an_event_or_a_dead_letter(record):
    try:
        event = READER.read(record)
    except BadRecordError as refusal:
        assert str(refusal)
    else:
        assert event.case_id.encode()
        assert type(event.timestamp) is int


TEXT = st.text(min_size=1).filter(lambda text: text == text.strip())


@pytest.mark.parametrize("name", ["priority", 'prio"rity\\'])
@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXT, TEXT, st.integers(-(10**12), 4 * 10**12), st.none() | TEXT, st.none() | st.floats(-1e30, 1e30))
def test_a_replayed_event_reads_back_as_it_was(name, case_id, activity, time, priority, amount):
    attributes = {name: priority, "amount": amount, "due": time}
    row = {
        "case_id": case_id,
        "activity": activity,
        "lifecycle": "start",
        "timestamp": time,
        "case_end": True,
    }
    row |= {f"@{name}": given_value for name, given_value in attributes.items()}
    frame = pl.DataFrame([row], schema_overrides={f"@{name}": pl.String, "@amount": pl.Float64})
    [event] = map(EventReader(desk(name)).read, event_values(frame, desk(name)))
    assert event == Event(case_id, activity, time, "start", event.attributes, case_end=True)
    assert astuple(event.attributes) == (priority, amount, time)


def test_the_row_of_a_frame_is_an_event():
    attributes = {"priority": float("nan"), "amount": np.float32(1.5), "due": pd.NaT}
    time = pd.Timestamp(PLAIN["timestamp"])
    event = READER.read(
        {"case_id": np.int64(7), "activity": "3", "timestamp": time, "attributes": attributes}
    )
    assert (event.case_id, event.timestamp, astuple(event.attributes)) == ("7", TIME, (None, 1.5, None))


def test_control_records_read_back():
    assert control.tick_value(Tick(TIME, "live")) == b'{"tick":"2024-03-01T09:30:00Z","clock":"live"}'
    for kind, record, expected in [
        (control.TICK, control.tick_value(Tick(TIME + 1, "live")), Tick(TIME + 1, "live")),
        (control.FORGET, control.forget_value("7"), Forget("7")),
        (
            control.BACKFILL,
            control.backfill_value([value()], TIME),
            Backfill("7", [Event("7", "3", TIME)], TIME),
        ),
    ]:
        assert control.read_control(kind, record, READER) == expected
        with pytest.raises(BadRecordError):
            control.read_control(kind, b"{}", READER)


@pytest.mark.parametrize("seed", range(5))
def test_reading_many_at_once_equals_reading_each(seed):
    random = Random(seed)
    odd = [None, b"{", value(timestamp=TIME), value(timestamp="2024-03-01 10:30"), value(lifecycle="soon")]
    odd += [value(case_id=7.0), value(attributes={"due": TIME}), value(timestamp=TIME + 2 * HOUR), PLAIN]
    usual = [value(attributes={"due": "2024-03-02T00:00:00Z"}), value(event_id=3)]
    values = [random.choice(odd if random.random() < 0.1 / (1 + 5 * seed) else usual) for _ in range(900)]
    events, refused = [], {}
    for place, each in enumerate(values):
        try:
            events.append(READER.read(each, TIME))
        except BadRecordError as error:
            refused[place] = str(error)
    together, errors = READER.read_all(values, [TIME] * len(values))
    assert (together, {place: str(error) for place, error in errors.items()}) == (events, refused)
