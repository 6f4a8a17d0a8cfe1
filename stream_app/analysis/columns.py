"""Recognising which columns hold the case, the activity and the time."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import polars as pl

from stream_app.analysis.names import mentions, squeezed, words
from stream_app.errors import InputError
from stream_app.logs.table import JOINER, Table
from stream_app.logs.time_columns import refuse_cut_times
from stream_app.logs.time_spelling import CLOCK, DATE_ALONE, DATE_AND_TIME, counted_times, take_apart
from stream_app.process.event import COMPLETE, LIFECYCLE_SPELLINGS

# Whole names, likeliest first, as XES, pm4py, Disco, Celonis, Apromore, bupaR and help desks write them.
_CASE = words("caseconceptname caseid casekey case traceid trace processinstanceid procinstid fallid")
_ACTIVITY = words("activity conceptname activityname activityen activityid eventname task taskname event")
_END = words(
    "timetimestamp completetimestamp endtimestamp timestamp eventtime completiontime completetime endtime "
    "enddate complete end completedat endedat finishedat endzeitpunkt zeitstempel datetime time"
)
_START = words(
    "starttimestamp starttime startdate start startedat timestart begin begintime startzeitpunkt "
    "starttimetimestamp"
)
_ORDER = ["sorting", "sortingkey", "sortorder"]
# Words within a name, likeliest first.
_ACTIVITY_WORDS = words("activity aktivit task operation action event step stage transition state status")
_CASE_WORDS = ["case", "trace", "ticket", "incident"]
_CASE_NOUNS = [*_CASE_WORDS, *words("order invoice request claim application patient")]
IDENTIFIER_WORDS = words("id key number no nr num uuid guid ref reference")

_SAMPLE_CELLS = 500


def propose_columns(table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
    """The [log] section. What is `given` stands."""
    times = time_columns(table)
    others = [name for name in table.cells.columns if name not in times]
    activity = given.get("activity") or _activity(table, others)
    timestamp = given.get("timestamp") or _first_named(times, _END) or _counted_time(table, others)
    if lacking := [
        role for role, found in [("activity", activity), ("time", timestamp or times)] if not found
    ]:
        raise _not_found(table, lacking)
    activity = [activity] if isinstance(activity, str) else list(activity or ())
    others = [name for name in others if name not in map(table.find, [*activity, timestamp or ""])]
    case = given.get("case") or _case(table, others, activity[0])
    if not case:
        raise _not_found(table, ["case"])
    log = {"case": case, "activity": activity} | _times(table, times, case, timestamp)
    if "lifecycle" not in given:
        log |= _lifecycle(table, others, activity, joinable="activity" not in given)
    return log | {"order": _first_named(others, _ORDER)} | dict(given)


def time_columns(table: Table) -> list[str]:
    return [name for name in table.cells.columns if _holds_times(table.column(name))]


def _holds_times(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return True
    cells = _sample(column)
    cells = cells.filter(cells.str.contains(r"\d"))
    return bool(2 * cells.str.contains(DATE_AND_TIME).sum() > len(cells)) and _are_dates(cells)


def _are_dates(cells: pl.Series) -> bool:
    """Unlike version numbers and codes such as 1.2.3 or 12-345-6, dates have years and months."""
    parts = take_apart(cells).drop_nulls(["first", "second", "third"])
    return 2 * parts.height > len(cells) and bool(cells.str.contains(r"\d\d\.?($|[ T,_])").any())


def _sample(column: pl.Series) -> pl.Series:
    filled = column.drop_nulls()
    return filled.gather_every(1 + len(filled) // _SAMPLE_CELLS)


def _first_named(columns: Sequence[str], known: Sequence[str]) -> str | None:
    return next((column for name in known for column in columns if squeezed(column) == name), None)


def _activity(table: Table, columns: list[str]) -> str | None:
    def is_activity(name: str) -> bool:
        names = table.column(name).drop_nulls()
        mostly_filled = 2 * len(names) > table.cells.height
        return mostly_filled and names.n_unique() <= max(20, len(names) / 4) and not _is_lifecycle(names)

    worded = (
        name for word in _ACTIVITY_WORDS for name in columns if word in words(name) and is_activity(name)
    )
    return _first_named(columns, _ACTIVITY) or next(worded, None)


def _case(table: Table, columns: list[str], activity: str) -> str | None:
    """Failing a known name, the identifier with the most values among those that span several activities."""
    if known := _first_named(columns, _CASE):
        return known
    activities = table.text(activity).hash().alias("activity")

    @cache
    def cases(name: str) -> int:
        pairs = pl.DataFrame([table.cells[name].alias("case"), activities])
        count = pairs["case"].n_unique()
        return (
            count if pairs["case"].null_count() * 10 < pairs.height and pairs.n_unique() > 1.2 * count else 0
        )

    identifiers = [
        name for name in columns if mentions(name, IDENTIFIER_WORDS) or squeezed(name) in _CASE_NOUNS
    ]
    named = [name for name in identifiers if mentions(name, _CASE_WORDS)]
    return next(filter(cases, (max(group, key=cases) for group in (named, identifiers) if group)), None)


def _counted_time(table: Table, columns: list[str]) -> str | None:
    """A column of plain numbers is a time only if its name says so."""
    for name in columns:
        if squeezed(name) in _END or mentions(name, ["timestamp", "date"]):
            refuse_cut_times(table, cells := _sample(table.column(name)))
            counted = counted_times(cells).count().sum_horizontal().item()
            if 2 * max(counted, take_apart(cells)["third"].count()) > len(cells):
                return name
    return None


def _times(table: Table, times: list[str], case: str, timestamp: str | None) -> dict[str, str | None]:
    """The event's time is the one that moves within cases, unlike the times of opening or of closing."""
    if len(times) == 1 and timestamp in (None, *times):
        return {"timestamp": _with_clock(table, times[0])}
    case_ids = table.text(case).alias("case")
    moments = {name: pl.DataFrame([case_ids, table.column(name).alias("at")]).n_unique() for name in times}
    moving = [name for name in times if moments[name] > case_ids.n_unique()] or times
    start = _first_named(moving, _START)
    ends = [name for name in moving if name != start]
    if timestamp is None or timestamp in set(times) - set(moving):
        timestamp = _first_named(ends, _END) or max(ends or moving, key=moments.__getitem__)
    paired = start and start != table.find(timestamp)
    return {
        "timestamp": _with_clock(table, timestamp),
        "start": _with_clock(table, start) if start and paired else None,
    }


def _with_clock(table: Table, name: str) -> str:
    """A date alone, with the time of day in the next column."""
    columns = table.cells.columns
    following = columns[columns.index(name) + 1 :][:1] if name in columns else []
    for clock in following:
        dates, clocks = _sample(table.text(name)), _sample(table.text(clock))
        are_clocks = clocks.str.contains(f"(?i)^{CLOCK}$") & clocks.str.contains(":")
        if dates.str.contains(DATE_ALONE).all() and len(clocks) and are_clocks.all():
            return name + JOINER + clock
    return name


def _is_lifecycle(values: pl.Series) -> bool:
    transitions = _sample(values).str.to_lowercase().replace_strict(LIFECYCLE_SPELLINGS, default=None)
    return COMPLETE in transitions and transitions.count() >= 0.95 * len(transitions)


def _lifecycle(table: Table, columns: list[str], activity: list[str], joinable: bool) -> dict[str, Any]:
    for name in columns:
        values = table.column(name).drop_nulls()
        named = "lifecycle" in squeezed(name)
        if not (named or _is_lifecycle(values)) or (distinct := values.unique()).len() < 2:
            continue
        if distinct.str.to_lowercase().is_in(list(LIFECYCLE_SPELLINGS)).all():
            return {"lifecycle": name}
        if named and joinable:
            return {"activity": [*activity, name]}
    return {}


def _not_found(table: Table, roles: list[str]) -> InputError:
    options = " and ".join(f"--{role.replace('time', 'timestamp')} COLUMN" for role in roles)
    shown = ", ".join(repr(name[:40]) for name in table.cells.columns[:30])
    return InputError(
        f"{table.source}: found no {' or '.join(roles)} column among {shown}; "
        f"`casecast init` with {options} writes a process file that names it"
    )


def propose_case_key(cases: Table, case: str) -> str:
    """The column of a case table that holds the case id."""
    return cases.find(case) or _first_named(cases.cells.columns, _CASE) or cases.cells.columns[0]
