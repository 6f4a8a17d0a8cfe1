"""Small logs, and the examples that a model makes of them."""

from functools import cache

import polars as pl

from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log, sample_process
from stream_app.process.process_file import parse_process
from stream_app.process.times import HOUR, NO_TIME
from stream_app.training.examples import collect_examples

MONDAY = 1_709_510_400_000  # 2024-03-04 00:00 UTC


@cache
def invoices(cases=250, seed=0):
    return read_log(sample_log(cases, seed), sample_process())


def desk(rows, **sections):
    """A log and its process. A row is a case, an activity, the hours since `MONDAY`, then its attributes."""
    settings = {"name": "desk", "log": {"case": "case", "activity": "activity", "timestamp": "time"}}
    process = parse_process(settings | sections)
    columns = ["case", "activity", "time", *process.attributes.categorical, *process.attributes.numeric]
    frame = pl.DataFrame(list(rows), columns, orient="row", infer_schema_length=None)
    time = (MONDAY + pl.col("time") * HOUR).round().cast(pl.Int64).cast(pl.Datetime("ms", "UTC"))
    return read_log(frame.with_columns(pl.col("case").cast(pl.String), time=time), process), process


def open_examples(log, model):
    examples = collect_examples(log, model.process, model.vocabulary, model.states)
    return examples.take(examples.moments["closed_at"] == NO_TIME)
