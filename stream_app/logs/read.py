"""Reading an event log."""

from pathlib import Path
from typing import Any

import polars as pl
import rustxes

from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE, LIFECYCLE_SPELLINGS, START


def read_log(source: Any, process: Process) -> EventLog:
    """`source` is a path, or a pandas or polars frame."""
    rows, log = _rows(source), process.log

    def text(name: str) -> pl.Expr:
        cell = pl.col(name).cast(pl.String)
        return pl.when(~cell.is_in(["", *log.missing])).then(cell)

    def time(name: str) -> pl.Expr:
        kind = rows.schema[name]
        if isinstance(kind, pl.Datetime):
            moment = pl.col(name) if kind.time_zone else pl.col(name).dt.replace_time_zone(process.timezone)
        else:
            moment = text(name).str.to_datetime(log.time_format)
            moment = moment.dt.replace_time_zone(process.timezone, ambiguous="earliest")
        return moment.dt.epoch("ms")

    readers = {"text": text, "time": time, "number": lambda name: text(name).cast(pl.Float64, strict=False)}
    lifecycle = text(log.lifecycle).str.to_lowercase() if log.lifecycle else pl.lit(COMPLETE)
    events = rows.select(
        text(log.case).alias("case_id"),
        pl.concat_str(map(text, log.activity), separator=" + ").alias("activity"),
        lifecycle.replace_strict(LIFECYCLE_SPELLINGS).alias("lifecycle"),
        time(log.timestamp).alias("timestamp"),
        *(readers[kind](name).alias(attribute_column(name)) for name, kind in process.carried.items()),
    ).with_row_index()
    if log.start:
        starts = events.with_columns(
            lifecycle=pl.lit(START), timestamp=rows.select(time(log.start)).to_series()
        )
        events = pl.concat([starts, events])
    events = events.sort("timestamp", "index", maintain_order=True).drop("index")
    case_end = pl.lit(False) if process.cases.end_activities else pl.col("case_id").is_last_distinct()
    name = str(source) if isinstance(source, str | Path) else "log"
    return EventLog(events.with_columns(case_end=case_end), name)


def _rows(source: Any) -> pl.DataFrame:
    if not isinstance(source, str | Path):
        return pl.DataFrame(source)
    if ".xes" in Path(source).suffixes:
        rows: pl.DataFrame = rustxes.import_xes(str(source))[0]
        return rows.with_columns(pl.col(pl.Datetime).dt.replace_time_zone("UTC"))
    return pl.read_csv(source, infer_schema=False)
