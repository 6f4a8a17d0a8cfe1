from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.errors import InputError
from stream_app.process.process_file import parse_process, process_settings, read_process
from stream_app.process.times import HOUR, LONGEST_DURATION, format_duration, parse_duration

MINIMAL = 'name = "desk"\n[log]\ncase = "c"\nactivity = "a"\ntimestamp = "t"\n'


def read(tmp_path, text):
    (tmp_path / "desk.toml").write_text(text)
    return read_process(tmp_path / "desk.toml")


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[2] / "models").glob("*.toml")), ids=lambda p: p.stem
)
def test_a_shipped_process_survives_being_stored(path):
    process = read_process(path)
    assert parse_process(process_settings(process)) == process


def test_paths_are_taken_from_the_files_folder(tmp_path):
    process = read(tmp_path, MINIMAL + 'case_table = {path = "c.csv", case = "k"}\n[states]\nfile = "s.json"')
    assert (process.log.case_table.path, process.states.file) == (
        str(tmp_path / "c.csv"),
        str(tmp_path / "s.json"),
    )


def test_topics_follow_the_name_unless_overridden(tmp_path):
    process = read(tmp_path, MINIMAL + '[topics]\ndead_letters = "bin"\n[sla]\nwithin = "1.5 H"')
    assert (process.topic("events"), process.topic("dead-letters")) == ("desk.events", "bin")
    assert process.sla.within == 1.5 * HOUR


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MINIMAL + '[sla]\nwithn = "5d"', "unknown key 'sla.withn'; did you mean 'within'?"),
        (MINIMAL.replace("timestamp", "timestmp"), "unknown key 'log.timestmp'; did you mean 'timestamp'?"),
        (MINIMAL + '[sla]\nwithin = "1d"\ncalendar = {hour = "x"}', "did you mean 'hours'?"),
        ('name = "desk"', "the key 'log' is required"),
        (MINIMAL + '[sla]\nwithin = "5 weeks"', "sla.within: expected a number and one of s, m, h, d"),
        (MINIMAL + "[sla]\nwithin = 5", "found 5"),
        (MINIMAL + '[sla]\nwithin = "0s"', "at least 1s"),
        (MINIMAL + '[sla]\nby = "priority"', "`by` and `targets` together"),
        (MINIMAL + '[sla]\nwithin = "1d"\ncalendar = {hours = "9-5"}', "found '9-5'"),
        (MINIMAL + '[sla]\nwithin = "1d"\ncalendar = {days = "weekdays"}', "found 'weekdays'"),
        (MINIMAL + '[sla]\nwithin = "1d"\ncalendar = {holidays = "Atlantis"}', "found 'Atlantis'"),
        (MINIMAL + "[states]\nhorizon = 17", "from 1 to 16"),
        (MINIMAL + '[states]\nabstraction = "bag"', "'sequence', 'multiset' or 'set', found 'bag'"),
        (MINIMAL + '[outcome]\nactivities = {no = ["R"]}\nalert_on = ["nope"]', "found 'nope'"),
        (MINIMAL + '[outcome]\nattribute = "s"\n[attributes]\ncategorical = ["s"]', "'s' is the outcome"),
        (MINIMAL + '[topics]\nalerts = "desk.events"', "a topic of its own"),
        ('timezone = "Rome"\n' + MINIMAL, "time zone"),
        (MINIMAL.replace("desk", "help desk"), "as in a Kafka topic"),
        ("format = 2\n" + MINIMAL, "upgrade Casecast"),
        ("name = ", "expected TOML"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, text, message):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, text)
    assert message in str(refusal.value)
    assert "desk.toml" in str(refusal.value)
    assert "\n" not in str(refusal.value)


@settings(derandomize=True)
@given(st.integers(0, LONGEST_DURATION))
def test_durations_survive_being_written(millis):
    assert parse_duration(format_duration(millis)) == millis
