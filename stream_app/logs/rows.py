"""Giving a table's columns the meanings that the process file names, and checking each row."""

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.event_log import attribute_column
from stream_app.logs.number_columns import number_spellings
from stream_app.logs.rejections import Rejections
from stream_app.logs.table import JOINER, Table
from stream_app.logs.time_columns import Times, in_sequence, read_times
from stream_app.process.definition import AttributeKind, Process
from stream_app.process.event import COMPLETE, LIFECYCLE_SPELLINGS
from stream_app.process.limits import MAX_ACTIVITIES_PER_CASE, MAX_ATTRIBUTE_LENGTH, MAX_NAME_LENGTH
from stream_app.progress import note

_ROUNDED_BY_EXCEL = r"^\d([.,]\d+)?[Ee]\+\d\d$"  # Different ids have become the same.
_A_TIME = "a date and time from 1900 to 2199"


class RowReader:
    """Reads an event's fields from every row at once. `rejections` then tells which rows to keep."""

    def __init__(self, table: Table, process: Process) -> None:
        self._table, self._process, self._log = table, process, process.log
        self.rejections = Rejections(table)

    def read(self) -> pl.DataFrame:
        """An `EventLog`'s columns, with `started` and `order` where the process file names them."""
        log, carried = self._log, self._process.carried
        case_ids, activities = self._name([log.case], "a case id"), self._name(log.activity, "an activity")
        rounded = case_ids.str.contains(_ROUNDED_BY_EXCEL)
        self.rejections.reject(rounded, "a case id that a spreadsheet has not rounded", case_ids)
        dated = [log.timestamp, log.start, *(name for name, kind in carried.items() if kind == "time")]
        times = read_times(self._table, [name for name in dated if name], self._process)
        columns = {"case_id": case_ids, "activity": activities, "lifecycle": self._lifecycles()}
        columns |= self._moments(times, case_ids)
        columns |= {
            attribute_column(name): self._attribute(name, kind, times) for name, kind in carried.items()
        }
        if log.order:
            columns["order"] = self._numbers(log.order)
        self._limit_activities(case_ids, activities)
        return pl.DataFrame(columns)

    def _text(self, name: str) -> pl.Series:
        return self._table.text(name, self._log.missing)

    def _name(self, columns: list[str] | tuple[str, ...], what: str) -> pl.Series:
        parts = [self._text(column) for column in columns]
        self.rejections.reject(parts[0].is_null(), what, parts[0])
        names = parts[0]
        if len(parts) > 1:
            names = pl.select(pl.concat_str(parts, separator=JOINER, ignore_nulls=True)).to_series()
        return self._at_most(MAX_NAME_LENGTH, names)

    def _at_most(self, length: int, text: pl.Series) -> pl.Series:
        self.rejections.reject(text.str.len_chars() > length, f"at most {length:,} characters", text)
        return text

    def _lifecycles(self) -> pl.Series:
        if not self._log.lifecycle:
            return pl.repeat(COMPLETE, len(self._table.lines), eager=True)
        text = self._text(self._log.lifecycle)
        meanings = {word: LIFECYCLE_SPELLINGS.get((word or COMPLETE).lower()) for word in text.unique()}
        known = text.replace_strict(meanings, return_dtype=pl.String)
        self.rejections.reject(known.is_null(), "a lifecycle transition such as start or complete", text)
        return known

    def _moments(self, times: dict[str, Times], case_ids: pl.Series) -> dict[str, pl.Series]:
        end_cells, ends = self._table.column(self._log.timestamp), times[self._log.timestamp]
        if not self._log.start:
            self.rejections.reject(ends.earliest.is_null(), _A_TIME, end_cells)
            return {"timestamp": in_sequence(ends, case_ids)}
        self._optional_times(self._log.start, times)
        self._optional_times(self._log.timestamp, times)
        started, ended = in_sequence(times[self._log.start], case_ids), in_sequence(ends, case_ids)
        ended = ends.latest.zip_with((ended < started).fill_null(False), ended)
        self.rejections.reject(started.is_null() & ended.is_null(), _A_TIME, end_cells)
        return {"timestamp": ended, "started": self._no_later(started, ended)}

    def _no_later(self, started: pl.Series, ended: pl.Series) -> pl.Series:
        """A start after its own end would leave the activity running for ever."""
        backwards = (ended < started).fill_null(False)
        if len(lines := self._table.lines.filter(backwards)):
            note(f"{len(lines):,} rows, from line {lines[0]}, end before they start: read as taking no time.")
        return ended.zip_with(backwards, started)

    def _optional_times(self, name: str, times: dict[str, Times]) -> pl.Series:
        """A cell without a digit, such as "???", says that the time is unknown."""
        text, instants = self._text(name), times[name].earliest
        self.rejections.reject(instants.is_null() & text.str.contains(r"\d"), _A_TIME, text)
        return instants

    def _attribute(self, name: str, kind: AttributeKind, times: dict[str, Times]) -> pl.Series:
        if kind == "time":
            return self._optional_times(name, times)
        if kind == "number":
            return self._numbers(name)
        return self._at_most(MAX_ATTRIBUTE_LENGTH, _with_plain_booleans(self._text(name)))

    def _numbers(self, name: str) -> pl.Series:
        text = self._text(name)
        spellings = number_spellings(self._table, text, self._log.decimal)
        numbers, unreadable = spellings.numbers(text), text.is_in(spellings.unreadable.implode())
        if unreadable.sum() > numbers.count():
            first = unreadable.arg_true()[0]
            raise InputError(
                f"{self._table.source}: line {self._table.lines[first]}: expected numbers in {name!r}, "
                f"found mostly text such as {text[first][:60]!r}; "
                "list the column as categorical, or that text under `missing`"
            )
        self.rejections.reject(unreadable, "a number", text)
        return numbers

    def _limit_activities(self, case_ids: pl.Series, activities: pl.Series) -> None:
        if activities.n_unique() <= MAX_ACTIVITIES_PER_CASE:
            return
        kept = pl.when(self.rejections.kept).then(activities)
        rows = pl.select(case=case_ids, activity=kept).with_row_index()
        rank = pl.when(pl.col("activity").is_not_null()).then("first").rank("dense").over("case")
        ranks = (
            rows.with_columns(first=pl.col("index").min().over("case", "activity")).select(rank).to_series()
        )
        expected = f"at most {MAX_ACTIVITIES_PER_CASE:,} different activities per case"
        self.rejections.reject(ranks > MAX_ACTIVITIES_PER_CASE, expected, activities)


def _with_plain_booleans(text: pl.Series) -> pl.Series:
    """Spreadsheets write TRUE and pandas True where an event's JSON has true."""
    spellings = {"TRUE": "true", "True": "true", "FALSE": "false", "False": "false"}
    return text.replace(spellings) if text.is_in(list(spellings)).any() else text
