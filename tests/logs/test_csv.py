import gzip
import unicodedata

import pytest

from stream_app.errors import InputError
from stream_app.process.process_file import amended
from tests.logs.files import EVENTS, HEADER, PLAIN, PROCESS, ROWS, csv_text

CLEAN = csv_text()
SAME_AS_CLEAN = {
    "clean": CLEAN,
    "semicolons and decimal commas": csv_text(separator=";").replace(".", ","),
    "tabs": csv_text(separator="\t"),
    "bars": csv_text(separator="|"),
    "spaces after separators": csv_text(separator=", "),
    "CRLF": csv_text(line_end="\r\n"),
    "CR": csv_text(line_end="\r"),
    "CR CR LF": csv_text(line_end="\r\r\n"),
    "no last line end": CLEAN.strip(),
    "byte order mark": "\ufeff" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "title rows": 'Tickets,,,,\n"Exported" today, by us\n\nFrom,2024-03-01\n' + CLEAN,
    "separator line": "sep=;\n" + csv_text(separator=";"),
    "blank rows": csv_text([HEADER, [""], ROWS[0], ["  "], [""] * 5, *ROWS[1:], [" "] * 5]),
    "quotes": csv_text([[f'"{cell}"' for cell in row] for row in (HEADER, *ROWS)]),
    "header in capitals, padded": csv_text([[f" {name.upper()} " for name in HEADER], *ROWS]),
    "separator after each row": csv_text([HEADER, *([*row, ""] for row in ROWS)]),
    "separator after the header": csv_text([[*HEADER, ""], *ROWS]),
    "nameless index column": csv_text([["", *HEADER], *(["1", *row] for row in ROWS)]),
    "a column twice": csv_text([[*HEADER, "team"], *([*row, "x"] for row in ROWS)]),
    "columns named like patterns": csv_text([[*HEADER, "*", "^a$"], *([*row, "x", "y"] for row in ROWS)]),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "rows out of order": csv_text([HEADER, *reversed(ROWS)]),
}


@pytest.mark.parametrize("content", SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, content):
    log = read(content)
    assert (log.events.rows(), log.rejected) == (EVENTS, ())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_refused_until_named(read, encoding):
    line = 2 if encoding == "cp1252" else 1
    with pytest.raises(InputError, match=f"line {line}: expected UTF-8.*`encoding`"):
        read(CLEAN.encode(encoding))
    assert read(CLEAN.encode(encoding), encoding=encoding).events.rows() == EVENTS


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (",Open,2024-03-03 10:00,1,x", "expected a case id in 'case', found nothing"),
        ("9,,2024-03-03 10:00,1,x", "expected an activity"),
        ("9,Open,2023-02-29 10:00,1,x", "found '2023-02-29 10:00'"),
        ("9,Open,9999-12-31 10:00,1,x", "from 1900 to 2199"),
        ("9,Open,2024-03-03 10:00,about 1,x", "expected a number in 'amount', found 'about 1'"),
        ("9,Open,2024-03-03 10:00,1e31,x", "expected a number"),
        ("9" * 513 + ",Open,2024-03-03 10:00,1,x", "at most 512 characters in 'case'"),
        ("9,Open,2024-03-03 10:00,1," + "x" * 1025, "at most 1,024 characters in 'team'"),
        ("9,Check, sign, stamp, file, send, pay, close,2024-03-03 10:00,1,x", "expected 5 cells, found 11"),
        ("4.50002E+11,Open,2024-03-03 10:00,1,x", "a case id that a spreadsheet has not rounded"),
        ("9,Op", "expected 5 cells, found 2"),
        ("9,Open,2024-03-03 10:00,1,5,x", "expected 5 cells, found 6"),
        ('9,"Op"en,2024-03-03 10:00,1,x', "closing quote"),
        ("Total,,,1165.25,", "expected an activity"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_row_is_listed_with_its_true_line_and_the_rest_are_read(read, row, reason):
    two_lines = ["5", "Open", "2025-01-01", "1", '"two\nlines"']
    log = read("Title\n\n" + csv_text([HEADER, two_lines, [""], [row], *ROWS]))
    assert [rejected.line for rejected in log.rejected] == [7]
    assert reason in log.rejected[0].reason
    assert log.events.rows()[:3] == EVENTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "an empty file"),
        (csv_text([HEADER]), "no usable event; expected rows"),
        (csv_text(ROWS), "expected a row of column names above the data"),
        (CLEAN.replace("activity", "activty"), "no column is named 'activity'; did you mean 'activty'"),
        (CLEAN.replace("NA,Open", 'NA,"Open'), "line 3: a quote opens here"),
        (CLEAN.replace("2024-", "x"), "no usable event; line 2: expected a date"),
        (CLEAN.replace("1200.5", "high").replace("-35.25", "low"), "list the column as categorical"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged or cut short"),
        (b"\xd0\xcf\x11\xe0 and so on", "save it as plain xlsx"),
    ],
    ids=range(9),
)
def test_an_unusable_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def numbers(read, cells, separator=";", **log):
    rows = [["1", "A", "2024-01-01", f'"{cell}"', "x"] for cell in cells]
    return read(csv_text([HEADER, *rows], separator), **log).events["@amount"].to_list()


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1\u00a0234,5", "1'000", "12,34,567.5"], [1234.5, 1000, 1234567.5]),
        (["(5)", "5-", "\u22125", "+1.5e3"], [-5, -5, -5, 1500]),
        (["$5", "$-1.5"], [5, -1.5]),
        (["1", "n/a", "NaN", "#DIV/0!", "-inf"], [1, None, None, None, None]),
    ],
)
def test_number_spellings(read, cells, values):
    assert numbers(read, cells) == values


def test_a_mark_that_could_be_either_is_refused_until_named(read):
    with pytest.raises(InputError, match=r"line 3: '1\.234'.*`decimal`"):
        numbers(read, ["7", "1.234"])
    assert numbers(read, ["7", "1.234"], decimal=",") == [7, 1234]
    assert numbers(read, ["7", "1.234"], separator=",") == [7, 1.234]


def test_missing_marks_and_booleans(read):
    rows = [["1", "A", "2024-01-01", "1", team] for team in ("TRUE", "False", "?")]
    assert read(csv_text([HEADER, *rows]), missing=["?"]).events["@team"].to_list() == ["true", "false", None]


def test_ties_keep_file_order_unless_a_column_breaks_them(read):
    text = "case,activity,time,sort\n1,C,2024-01-01,10\n1,A,2024-01-01,2\n1,B,2024-01-01,9\n"
    assert read(text, PLAIN).events["activity"].to_list() == ["C", "A", "B"]
    assert read(text, PLAIN, order="sort").events["activity"].to_list() == ["A", "B", "C"]


def test_lifecycles_in_any_letter_case(read):
    rows = [["1", "A", "2024-01-01", life] for life in ("START", "End", "", "Waiting")]
    log = read(csv_text([["case", "activity", "time", "life"], *rows]), PLAIN, lifecycle="life")
    assert log.events["lifecycle"].to_list() == ["start", "complete", "complete"]
    assert [row.line for row in log.rejected] == [5]


def test_a_row_gives_an_event_for_each_known_time_and_results_wait_for_the_end(read):
    text = """case,activity,from,time,amount,team
    1,A,2024-01-01,2024-01-02,5,x
    1,B,???,2024-01-03,6,x
    1,C,2024-01-04,,7,x
    1,D,2024-01-09,2024-01-05,8,x
    1,E,???,???,9,x
    1,F,2024-13-45,2024-01-06,9,x"""
    log = read(text, start="from")
    assert log.events.select("activity", "lifecycle", "@amount", "@team").rows() == [
        ("A", "start", None, "x"),
        ("A", "complete", 5, "x"),
        ("B", "complete", 6, "x"),
        ("C", "start", 7, "x"),
        ("D", "start", None, "x"),
        ("D", "complete", 8, "x"),
    ]
    assert [row.line for row in log.rejected] == [6, 7]


def test_a_start_row_with_only_a_start_time_is_not_lost(read):
    log = read("case,activity,life,from,time\n1,A,start,2024-01-01,\n", PLAIN, start="from", lifecycle="life")
    assert log.events.select("lifecycle", "timestamp").rows() == [("start", 1704067200000)]


def test_end_activities_replace_the_mark_on_the_last_row(read):
    assert not read(CLEAN, amended(PROCESS, cases={"end_activities": ["Close"]})).events["case_end"].any()


def test_a_case_may_not_have_more_activities_than_the_engine_keeps(read):
    rows = [["1", f"A{number % 1001}", "2024-01-01"] for number in range(1002)]
    log = read(csv_text([HEADER[:3], *rows, ["2", "A1000", "2024-01-01"]]), PLAIN)
    assert [row.line for row in log.rejected] == [1002]


def test_a_case_table_is_joined_by_id(read, tmp_path):
    table = tmp_path / "cases.csv"
    process = amended(PLAIN, attributes={"categorical": ["region", "case:team"]})
    setting = {"path": str(table), "case": "key"}
    table.write_text("key;region;team\n007;East;a\n7;West;b\n007;East;a\n")
    events = read(CLEAN, process, case_table=setting).events
    assert events.select("@region", "@case:team").rows() == [("East", "a"), (None, None), ("East", "a")]
    table.write_text("key;region;team\n007;East;a\n007;West;a\n")
    with pytest.raises(InputError, match="line 3: expected one row per case"):
        read(CLEAN, process, case_table=setting)
