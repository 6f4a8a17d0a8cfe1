"""From a table's rows to events in time order."""

import polars as pl

from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.logs.rows import RowReader
from stream_app.logs.table import Table
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE, START


def events_of(table: Table, process: Process) -> EventLog:
    reader = RowReader(table, process)
    events = reader.read()
    rejected = reader.rejections.listed()
    if not reader.rejections.kept.all():
        events = events.filter(reader.rejections.kept)
    if process.log.start:
        events = _with_starts(events, process)
    keys = ["timestamp", "order"] if process.log.order else ["timestamp"]
    order = events.select(pl.arg_sort_by(keys, maintain_order=True, nulls_last=True)).to_series()
    for position in range(events.width):  # One column at a time, so that the log is never in memory twice.
        events.replace_column(position, events.to_series(position)[order])
    return EventLog(shaped(events, process), table.source, rejected)


def shaped(events: pl.DataFrame, process: Process) -> pl.DataFrame:
    """Exactly the columns of an `EventLog` for this process."""
    case_end = pl.lit(False) if process.cases.end_activities else pl.col("case_id").is_last_distinct()
    fields = ["case_id", "activity", "lifecycle", "timestamp"]
    return events.select(*fields, case_end.alias("case_end"), *map(attribute_column, process.carried))


def _with_starts(rows: pl.DataFrame, process: Process) -> pl.DataFrame:
    """A row gives an event for each of its two times that is known."""
    # A row that is no completion gives one event, at whichever time it has.
    stand_in = pl.when(pl.col("lifecycle") != COMPLETE).then("started")
    rows = rows.with_columns(pl.coalesce("timestamp", stand_in)).with_row_index("row")
    learned = map(attribute_column, process.attributes.categorical + process.attributes.numeric)
    sets_deadline = attribute_column(process.sla.by) if process.sla and process.sla.by else None
    # What changes from row to row, such as a quantity made, may be known only once the work is done.
    results = [name for name in learned if name != sets_deadline and _changes_within_cases(rows, name)]
    starts = rows.filter(pl.col("lifecycle") == COMPLETE).with_columns(
        *(pl.when(pl.col("timestamp").is_null()).then(name) for name in results),
        lifecycle=pl.lit(START),
        timestamp="started",
    )
    return pl.concat([starts, rows]).drop_nulls("timestamp").sort("row", maintain_order=True)


def _changes_within_cases(rows: pl.DataFrame, name: str) -> bool:
    return rows.select("case_id", name).n_unique() > rows["case_id"].n_unique()
