from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream_app.cases import working_time
from stream_app.cases.working_time import Shifts, shifts_of
from stream_app.compiled.kernels import kernel
from stream_app.process.local_time import local_millis
from stream_app.process.process_file import parse_process
from stream_app.process.times import DAY, HOUR, MINUTE, to_datetime, to_millis

ROME = ZoneInfo("Europe/Rome")
HALF_HOUR = 30 * MINUTE


def shifts(days, hours, holidays):
    sla = {"within": "1d", "calendar": {"days": days, "hours": hours, "holidays": holidays}}
    log = {"case": "case", "activity": "activity", "timestamp": "time"}
    return shifts_of(parse_process({"name": "desk", "timezone": ROME.key, "log": log, "sla": sla}))


@kernel
def after(shifts: Shifts, start: int, amount: int) -> int:
    return working_time.after(shifts, start, amount)


@kernel
def between(shifts: Shifts, start: int, end: int) -> int:
    return working_time.between(shifts, start, end)


def rome(text):
    return to_millis(datetime.fromisoformat(text).replace(tzinfo=ROME))


@pytest.mark.parametrize(
    ("days", "hours", "holidays", "start", "amount", "expected"),
    [
        ("mon-fri", "09:00-17:00", [], "2024-03-01 16:00", 2, "2024-03-04 10:00"),
        ("mon-fri", "09:00-17:00", [], "2024-03-01 09:00", 8, "2024-03-01 17:00"),
        ("mon-fri", "09:00-17:00", [], "2024-03-02 12:00", 1, "2024-03-04 10:00"),
        # The clocks go forward on the Sunday, and the Monday is Easter Monday.
        ("mon-fri", "09:00-17:00", ["IT"], "2024-03-29 16:00", 2, "2024-04-02 10:00"),
        (
            "Monday-Friday",
            "9:00-12:00, 13:00-17:00",
            ["2024-03-05"],
            "2024-03-04 11:00",
            6,
            "2024-03-06 10:00",
        ),
        ("sun-thu", "09:00-17:00", [], "2024-02-29 16:00", 2, "2024-03-03 10:00"),
        # A night shift is seven hours when the clocks go forward, and nine when they go back.
        ("sat", "22:00-06:00", [], "2024-03-30 22:00", 8, "2024-04-06 23:00"),
        ("sat", "22:00-06:00", [], "2024-10-26 22:00", 9, "2024-10-27 06:00"),
        ("mon", "09:00-10:00", [], "2024-01-01 09:00", 522, "2033-12-26 10:00"),
    ],
)
def test_deadlines(days, hours, holidays, start, amount, expected):
    assert after(shifts(days, hours, holidays), rome(start), amount * HOUR) == rome(expected)


def near_a_clock_change(days):
    starts = st.sampled_from([rome("2024-03-28 00:00"), rome("2024-10-24 00:00"), rome("1996-10-24 00:00")])
    return st.tuples(starts, st.integers(0, 48 * days)).map(lambda pair: pair[0] + pair[1] * HALF_HOUR)


SHARED = shifts("fri-mon", "01:00-04:30,09:00-17:00", [])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(near_a_clock_change(days=5), st.integers(0, 400))
def test_working_time_equals_counting_half_hours_on_the_wall_clock(start, length):
    end = start + length * HALF_HOUR
    wall_times = [to_datetime(instant).astimezone(ROME) for instant in range(start, end, HALF_HOUR)]
    hours = [time.hour + time.minute / 60 for time in wall_times if time.weekday() in (4, 5, 6, 0)]
    assert between(SHARED, start, end) == HALF_HOUR * sum(1 <= hour < 4.5 or 9 <= hour < 17 for hour in hours)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(near_a_clock_change(days=9), st.integers(1, 900 * DAY))
def test_a_deadline_is_the_first_instant_with_enough_time_worked(start, amount):
    deadline = after(SHARED, start, amount)
    assert (between(SHARED, start, deadline), between(SHARED, start, deadline - 1)) == (amount, amount - 1)


@pytest.mark.parametrize("zone", ["UTC", "Europe/Rome", "Australia/Lord_Howe", "America/Sao_Paulo"])
def test_columns_of_local_times_agree_with_the_standard_library(zone):
    edges = [rome("2024-03-31 03:00") + shift for shift in (-1, 0)]
    instants = np.array([*edges, *np.random.default_rng(0).integers(0, 3 * 10**12, 2000)])
    offsets = [to_datetime(int(time)).astimezone(ZoneInfo(zone)).utcoffset() for time in instants]
    assert (local_millis(instants, zone) - instants).tolist() == [o.total_seconds() * 1000 for o in offsets]
