import pytest

from stream_app.errors import InputError
from stream_app.process.process_file import amended
from tests.logs.files import PLAIN, csv_text, times_of

ROME = amended(PLAIN, timezone="Europe/Rome")


def dated(*cells):
    return csv_text(
        [["case", "activity", "time"], *(["1", f"A{at}", f'"{cell}"'] for at, cell in enumerate(cells))]
    )


def test_spellings_may_be_mixed_and_offsets_are_converted(read):
    spellings = [
        *("2024-03-15 14:05:00", "2024-03-15T14:05", "2024/03/15 14:05:00.000", "15.3.24 14:05"),
        *("15/03/2024  2:05 PM", "15-Mar-2024 14:05", "March 15, 2024 2:05:00 p.m.", "20240315T140500"),
        *("2024-03-15T13:05:00Z", "2024-03-15 18:35:00+05:30", "2024-03-15T08:05:00.000000-0500"),
        *("2024-03-15 13:05:00 UTC", "2024-03-15 15:05:00+02", "Fri, 15 Mar 2024 13:05:00 GMT"),
        *("1710507900", "1710507900000", "45366.5868055556", "202403151405", "20240315140500"),
    ]
    log = read(dated(*spellings), ROME)
    assert (set(times_of(log)), log.rejected) == ({"2024-03-15T13:05:00Z"}, ())


def test_midnight_noon_and_milliseconds(read):
    log = read(dated("3/15/2024 12:00 AM", "2024-03-15 00:00:00.25", "3/15/2024 12:00 PM", "20240316"), PLAIN)
    assert [time[8:] for time in times_of(log)] == [
        "15T00:00:00Z",
        "15T00:00:00.250Z",
        "15T12:00:00Z",
        "16T00:00:00Z",
    ]


def test_one_date_settles_the_order_for_the_whole_file(read):
    assert times_of(read(dated("03/04/2024", "03/19/2024"), PLAIN))[0] == "2024-03-04T00:00:00Z"
    assert times_of(read(dated("03/04/2024", "19/04/2024"), PLAIN))[0] == "2024-04-03T00:00:00Z"
    other_column = "case,activity,from,time\n1,A,25/03/2024,03/04/2024\n"
    assert times_of(read(other_column, PLAIN, start="from"))[1] == "2024-04-03T00:00:00Z"


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["01/01/2024", "03/04/2024"], "line 3: '03/04/2024'.*day or the month first.*`time_format`"),
        (["13/04/2024", "04/13/2024"], "line 2.*day first, but line 3.*month first"),
        (["24/03/01", "24/03/28"], "year first or last"),
        (["12:33.9", "07:01.0"], "column 'time'.*Excel"),
        (["2024-05-03"] * 20 + ["13/03/2024"] * 20, "swapped day and month"),
    ],
)
def test_what_cannot_be_told_is_refused(read, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(dated(*cells), PLAIN)


@pytest.mark.parametrize(
    ("time_format", "cell"),
    [
        ("%d/%m/%Y %H:%M", "03/04/2024 00:00"),
        ("%m/%d/%Y %H:%M", "04/03/2024 00:00:00.000"),
        ("%y/%m/%d", "24/04/03"),
        ("%Y day %j", "2024 day 094"),
        ("%d%m%Y %H%M%z", "03042024 0200+0200"),
    ],
)
def test_time_format_resolves_it(read, time_format, cell):
    assert times_of(read(dated(cell), PLAIN, time_format=time_format)) == ["2024-04-03T00:00:00Z"]


def test_a_lone_date_in_the_other_order_is_a_rejected_row(read):
    assert [row.line for row in read(dated("04/13/2024", *["13/04/2024"] * 50), PLAIN).rejected] == [2]


def test_the_repeated_hour_keeps_a_case_in_order(read):
    clocks = ["01:00", "02:10", "02:50", "02:20", "02:55", "03:05"]
    log = read(dated(*(f"2024-10-27 {clock}" for clock in clocks)), ROME)
    assert [time[11:16] for time in times_of(log)] == ["23:00", "00:10", "00:50", "01:20", "01:55", "02:05"]
    assert log.events["activity"].is_sorted()


def test_a_file_with_the_newest_row_first_is_not_taken_for_a_clock_change(read):
    log = read(dated("2024-10-27 03:30", "2024-10-27 02:50", "2024-10-27 02:20"), ROME)
    assert log.events["activity"].to_list() == ["A2", "A1", "A0"]


def test_work_that_spans_the_clock_change_ends_after_it_starts(read):
    log = read("case,activity,from,time\n1,A,2024-10-27 02:50,2024-10-27 02:10\n", ROME, start="from")
    assert times_of(log) == ["2024-10-27T00:50:00Z", "2024-10-27T01:10:00Z"]


def test_the_skipped_hour_is_read_with_the_offset_before_it(read):
    assert times_of(read(dated("2024-03-31 02:30"), ROME)) == ["2024-03-31T01:30:00Z"]


def test_date_and_time_in_two_columns(read):
    log = read("case,activity,day,clock\n1,A,15.03.2024,14:05\n", PLAIN, timestamp="day + clock")
    assert times_of(log) == ["2024-03-15T14:05:00Z"]
