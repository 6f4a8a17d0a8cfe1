"""A log's events as the JSON that a producer would have sent."""

import json

import polars as pl

from stream_app.logs.event_log import attribute_column
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE


def event_values(events: pl.DataFrame, process: Process) -> list[bytes]:
    """One value for each row of `EventLog.events`. What an event does not bring is left out."""
    members = [
        _member("case_id", pl.col("case_id")),
        _member("activity", pl.col("activity")),
        _member("lifecycle", pl.when(pl.col("lifecycle") != COMPLETE).then("lifecycle")),
        _member("timestamp", _rfc3339(pl.col("timestamp"))),
        _member("case_end", pl.when("case_end").then(True)),
    ]
    if process.carried:
        columns = {name: pl.col(attribute_column(name)) for name in process.carried}
        attributes = [
            _member(name, _rfc3339(columns[name]) if kind == "time" else columns[name])
            for name, kind in process.carried.items()
        ]
        members.append(pl.lit('"attributes":') + _object(attributes))
    return events.select(_object(members).cast(pl.Binary)).to_series().to_list()


def _member(name: str, value: pl.Expr) -> pl.Expr:
    encoded = pl.struct(v=value).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")
    return pl.when(value.is_not_null()).then(pl.lit(json.dumps(name, ensure_ascii=False) + ":") + encoded)


def _object(members: list[pl.Expr]) -> pl.Expr:
    return pl.lit("{") + pl.concat_str(members, separator=",", ignore_nulls=True).fill_null("") + pl.lit("}")


def _rfc3339(millis: pl.Expr) -> pl.Expr:
    return millis.cast(pl.Datetime("ms")).dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ")
