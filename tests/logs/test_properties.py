"""FUZZ_EXAMPLES=3000 turns the last test into a fuzzing run."""

import csv
import json
import os
import tomllib
import unicodedata
from datetime import UTC, datetime, timedelta, timezone
from io import StringIO

from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.analysis.inspection import inspect_log
from stream_app.analysis.proposal import propose
from stream_app.analysis.proposal_text import process_file_text
from stream_app.errors import InputError
from stream_app.process.process_file import parse_process
from stream_app.reports.inspection import inspection_page
from tests.logs.files import PLAIN, XES, csv_text, workbook, xes_event, xes_text, xes_trace
from tests.logs.test_formats import CELLS, FRAME, TRICKY_XES, parquet

quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
names = (
    st.text(st.sampled_from("aZ09é中 ,;|\t\n\"'<>&=\\"), min_size=1, max_size=8).map(str.strip).filter(bool)
)
offsets = st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
moments = st.datetimes(datetime(1901, 1, 1), datetime(2199, 1, 1), timezones=offsets)
events = st.lists(st.tuples(names, names, moments), min_size=1, max_size=8)


def to_millis(time):
    return (time - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)


def expected(events):
    rows = [(case, unicodedata.normalize("NFC", name), to_millis(time)) for case, name, time in events]
    return sorted(rows, key=lambda row: row[2])


def found(log):
    return log.events.select("case_id", "activity", "timestamp").rows()


@quick
@given(events, st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"]))
def test_csv_round_trips(read, events, separator, line_end):
    writer = csv.writer(text := StringIO(), delimiter=separator, lineterminator=line_end)
    writer.writerows([("case", "activity", "time"), *events])
    assert found(read(text.getvalue(), PLAIN)) == expected(events)


@quick
@given(events)
def test_xes_and_json_lines_round_trip(read, events):
    traces = (xes_trace(case, xes_event(name, time.isoformat())) for case, name, time in events)
    assert found(read(xes_text(*traces), XES, "log.xes")) == expected(events)
    lines = (json.dumps({"case": case, "activity": name, "time": str(time)}) for case, name, time in events)
    assert found(read("\n".join(lines), PLAIN, "log.jsonl")) == expected(events)


@quick
@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1), timezones=st.just(UTC)), min_size=1),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%y %H:%M:%S", "%d %b %Y %H:%M:%S"]),
)
def test_a_date_is_read_rightly_or_refused_but_never_misread(read, times, spelling):
    text = csv_text([["case", "activity", "time"], *(["1", "A", time.strftime(spelling)] for time in times)])
    try:
        log = read(text, PLAIN)
    except InputError as error:
        assert "time_format" in str(error)
        log = read(text, PLAIN, time_format=spelling)
    assert log.events["timestamp"].to_list() == sorted(to_millis(time) // 1000 * 1000 for time in times)


SEEDS = {
    "log.csv": csv_text().encode(),
    "log.tsv": b"case\tactivity\tstart\tend\tlifecycle\tcost\n"
    b"1\tA\t13.1.24 9:00\t13.1.24 9:30\tcomplete\t1,5\n"
    b"1\tB\t14.1.24 9:00\t???\tstart\t2\n2\tA\t15.1.24 9:00\t16.1.24 9:30\tcomplete\t3\n",
    "log.xes": TRICKY_XES.encode(),
    "log.jsonl": FRAME.write_ndjson().encode(),
    "log.xlsx": workbook(Log=CELLS),
    "log.parquet": parquet(),
}
INSERTS = st.sampled_from([b'"', b",", b"\n", b"\t", b"<", b"*", b"0", b"99", b"-", b"\0", b""]) | st.binary(
    max_size=3
)
EDITS = st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 9), INSERTS), min_size=1, max_size=3)


@settings(quick, max_examples=int(os.environ.get("FUZZ_EXAMPLES", 60)))
@given(st.sampled_from(list(SEEDS)), EDITS)
def test_a_damaged_file_is_inspected_or_refused_but_never_crashes(tmp_path_factory, name, edits):
    content = SEEDS[name]
    for position, length, insert in edits:
        at = position % len(content)
        content = content[:at] + insert + content[at + (length if length < 5 else len(insert)) :]
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(content)
    try:
        proposal = propose(path)
    except InputError as error:
        assert name in str(error)
        return
    assert parse_process(tomllib.loads(process_file_text(proposal))) == proposal.process
    assert inspection_page(inspect_log(proposal.log, proposal.process), name).endswith("</html>")
