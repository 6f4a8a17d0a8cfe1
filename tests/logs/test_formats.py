import gzip
import json
from datetime import datetime
from io import BytesIO

import pandas as pd
import polars as pl
import pytest

from stream_app.errors import InputError
from stream_app.logs.formats import xml_tags
from stream_app.logs.read import read_log
from stream_app.process.process_file import amended
from tests.logs.files import (
    EVENTS,
    HEADER,
    PLAIN,
    PROCESS,
    ROWS,
    XES,
    times_of,
    workbook,
    xes_event,
    xes_text,
    xes_trace,
)

TYPED = [
    [case, activity, datetime.fromisoformat(time), float(amount) if amount else None, team]
    for case, activity, time, amount, team in ROWS
]
FRAME = pl.DataFrame(TYPED, schema=HEADER, orient="row")
CELLS = [HEADER, *(["" if cell is None else cell for cell in row] for row in TYPED)]


def parquet():
    FRAME.write_parquet(content := BytesIO())
    return content.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content", [parquet(), workbook(Log=CELLS), FRAME.write_ndjson().encode()], ids=range(3)
)
def test_every_format_gives_the_same_events_whatever_the_file_is_called(read, content, pack):
    assert read(pack(content), name="export").events.rows() == EVENTS


def test_frames_give_the_same_events():
    in_tokyo = FRAME.with_columns(
        pl.col("time").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo")
    )
    pandas = pd.DataFrame(TYPED, columns=HEADER).astype({"team": "category"})
    zoned = pandas.assign(time=pandas["time"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    for frame in (
        FRAME,
        FRAME.lazy(),
        in_tokyo,
        pandas,
        zoned,
        pandas.set_index("time"),
        pandas.astype(object),
    ):
        assert read_log(frame, PROCESS).events.rows() == EVENTS


def test_whole_numbers_that_pandas_made_floats_stay_ids():
    log = read_log(pd.DataFrame({"case": [12, None], "activity": 3, "time": "2024-01-01"}), PLAIN)
    assert log.events.select("case_id", "activity").rows() == [("12", "3")]
    assert [row.line for row in log.rejected] == [2]


def test_what_is_no_log_is_refused(tmp_path):
    for source, cause in [(tmp_path / "none.csv", "No such file"), (tmp_path, "folder"), ([1], "found list")]:
        with pytest.raises(InputError, match=cause):
            read_log(source, PLAIN)


def test_a_workbook_gives_its_longest_sheet_and_true_row_numbers(read):
    content = workbook(Cover=[["About"]], Log=[[], ["Tickets"], *CELLS, [8, "Open", "soon", 1, "x"]])
    log = read(content, name="log.xlsx")
    assert (log.events.rows(), [row.line for row in log.rejected]) == (EVENTS, [7])
    with pytest.raises(InputError, match="no sheet is named 'Logs'; did you mean 'Log'"):
        read(content, name="log.xlsx", sheet="Logs")


def test_long_numbers_as_case_ids_keep_their_digits(read):
    rows = [[450_001_234_567_891 + step, "A", "2024-01-01"] for step in range(2)]
    floats = pd.DataFrame(rows, columns=HEADER[:3]).astype({"case": float})
    for log in (read(workbook(Log=[HEADER[:3], *rows]), PLAIN, "log.xlsx"), read_log(floats, PLAIN)):
        assert log.case_ids().to_list() == ["450001234567891", "450001234567892"]


def test_json_lines_take_the_events_of_the_topic_and_list_bad_lines(read):
    event = {"case": 7, "activity": "A", "time": 1710507900, "attributes": {"amount": 2.5, "team": True}}
    log = read(
        "\n".join([json.dumps(event), "", "{oops", "[1]", '{"a":' * 300 + "1" + "}" * 300]), name="log.jsonl"
    )
    assert log.events.rows() == [("7", "A", "complete", 1710507900000, True, "true", 2.5)]
    assert [row.line for row in log.rejected] == [3, 4, 5]


def test_the_nan_that_python_writes_is_a_missing_number(read):
    event = {"case": 12.0, "activity": "A", "time": 1710507900, "team": "x"}
    lines = (json.dumps(event | {"amount": amount}) for amount in (float("nan"), float("inf"), 2))
    log = read("\n".join(lines), name="log.jsonl")
    assert log.events.select("case_id", "@amount").rows() == [("12", None), ("12", None), ("12", 2)]


TRICKY_XES = """<?xml version="1.0" encoding="UTF-8"?>
<!-- <trace> in a comment,
     over two lines -->
<log><global scope="event"><string key="team" value="default"/></global>
<trace>
  <event><string value='A &amp; "B" > C' key='concept:name'/><?note <event/> ?>
    <string key="team" value="Nörth"><string key="team" value="nested"/></string>
    <date key="time:timestamp" value="2024-03-15T14:05:00+02:00"></date><![CDATA[<event>]]></event>
  <event><string key="concept:name" value="no time"/></event>
  <string key="concept:name" value="007"><string key="team" value="not an event's"/></string>
</trace>
<trace><event><string key="concept:name" value="D"/>
  <string key="time:timestamp" value="2024-03-15 14:05:00"/></event></trace>
</log>"""


@pytest.mark.parametrize("block_bytes", [23, 100, 10_000])
def test_xes_is_read_as_xml_wherever_its_blocks_end(read, monkeypatch, block_bytes):
    monkeypatch.setattr(xml_tags, "_BLOCK_BYTES", block_bytes)
    process = amended(XES, timezone="Europe/Rome", attributes={"categorical": ["team"]})
    log = read(TRICKY_XES.replace("\n", "\r\n"), process, "log.xes")
    rows = log.events.select("case_id", "activity", "@team").rows()
    assert rows == [("007", 'A & "B" > C', "Nörth"), ("trace 2", "D", None)]
    assert times_of(log) == ["2024-03-15T12:05:00Z", "2024-03-15T13:05:00Z"]
    assert [row.line for row in log.rejected] == [9]


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16"])
def test_xes_in_the_encoding_that_it_declares(read, encoding):
    text = xes_text(xes_trace("1", xes_event("Prüfen", "2024-01-01")), encoding=encoding)
    assert read(text.encode(encoding), XES, "log.xes").events["activity"].to_list() == ["Prüfen"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (xes_text(xes_trace("1")), "no usable event"),
        (xes_text(xes_trace("1", xes_event("A", "2024-01-01")))[:-12], "cut short"),
        ("<log>\n<trace></event></log>", "line 2: expected well-formed XML"),
        ('<log>\n<trace a="1" a="2"/></log>', "line 2: .*duplicate attribute"),
        ('<?xml version="1.0" encoding="klingon"?><log/>', "unknown encoding"),
        ("<log/>".encode("utf-16-le"), "declares its encoding"),
        ("<html></html>", "found <html>"),
        (xes_text(xes_event("A", "2024-01-01")), "line 3: expected XES.*found <event>"),
    ],
)
def test_unusable_xes_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, XES, "log.xes")
