"""Columns of times, as milliseconds in UTC."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.date_order import days, decide_order, order_of
from stream_app.logs.table import Table
from stream_app.logs.time_spelling import counted_times, take_apart
from stream_app.process.definition import Process
from stream_app.process.times import DAY, EARLIEST, HOUR, LATEST

_SLICE_ROWS = 100_000
_CUT_BY_EXCEL = r"^\d\d:\d\d[.,]\d$"


class Times(NamedTuple):
    """Null where a cell is empty or unreadable. The two differ only in the hour that clocks repeat."""

    earliest: pl.Series
    latest: pl.Series


def read_times(table: Table, names: Sequence[str], process: Process) -> dict[str, Times]:
    """The columns are read together, so that a date in any of them can settle the order of day and month."""
    columns = {name: table.column(name, process.log.missing) for name in names}
    written = {name: column for name, column in columns.items() if column.dtype == pl.String}
    for column in written.values():
        refuse_cut_times(table, column)
    readings = {name: _typed(column) for name, column in columns.items() if name not in written}
    if written:
        rows = len(table.lines)
        together = _written(table, written, process.log.time_format)
        readings |= {name: together.slice(place * rows, rows) for place, name in enumerate(written)}
    return {name: _in_utc(reading, process.timezone) for name, reading in readings.items()}


def refuse_cut_times(table: Table, text: pl.Series) -> None:
    top = text.drop_nulls().head(1_000)
    if 2 * len(cut := top.filter(top.str.contains(_CUT_BY_EXCEL))) > len(top):
        raise InputError(
            f"{table.source}: column {text.name!r}: expected dates and times, found only minutes and seconds "
            f"such as {cut[0]!r}; Excel cuts times so in a CSV file: export it again without Excel"
        )


def _typed(column: pl.Series) -> pl.DataFrame:
    millis = column.dt.epoch("ms")
    nothing = millis.clear(len(millis))
    zoned = getattr(column.dtype, "time_zone", None)
    return pl.DataFrame({"wall": nothing if zoned else millis, "instant": millis if zoned else nothing})


def _written(table: Table, columns: dict[str, pl.Series], time_format: str | None) -> pl.DataFrame:
    """Each cell as a `wall` time, which needs a zone, or as an `instant`."""
    text = pl.concat(columns.values())

    def describe(position: int) -> str:
        place, row = divmod(position, len(table.lines))
        return f"line {table.lines[row]}: {text[position]!r} in {list(columns)[place]!r}"

    parts = pl.concat(take_apart(text.slice(at, _SLICE_ROWS)) for at in range(0, len(text), _SLICE_ROWS))
    formatted = _formatted(text, time_format) if time_format else None
    if formatted is not None:
        done = formatted["wall"].is_not_null() | formatted["instant"].is_not_null()
        parts = parts.select(pl.when(~done).then(pl.all()))
    try:
        order = order_of(time_format) or decide_order(parts, describe)
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None
    wall = days(parts, order).cast(pl.Int64) * DAY + parts["clock"]
    offset = pl.lit(parts["offset"])
    reading = pl.select(
        wall=pl.when(offset.is_null()).then(wall),
        instant=pl.when(offset.abs() <= 18 * HOUR).then(wall - offset),
    )
    if wall.null_count() > text.null_count():
        reading = _either(reading, counted_times(text))
    return reading if formatted is None else _either(formatted, reading)


def _formatted(text: pl.Series, time_format: str) -> pl.DataFrame:
    try:
        moments = text.str.to_datetime(time_format.replace(".%f", "%.f"), time_unit="ms", strict=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise InputError(
            f'log.time_format: expected one such as "%d/%m/%Y %H:%M", found {time_format!r}'
        ) from None
    return _typed(moments).select(_plausible(pl.all()))


def _either(preferred: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
    unread = pl.col("wall").is_null() & pl.col("instant").is_null()
    return preferred.select(
        pl.when(unread).then(other[name]).otherwise(name).alias(name) for name in other.columns
    )


def _in_utc(reading: pl.DataFrame, zone: str) -> Times:
    wall = _plausible(pl.col("wall")).cast(pl.Datetime("ms"))

    def placed(moment: pl.Expr, repeated: str) -> pl.Expr:
        return moment.dt.replace_time_zone(zone, ambiguous=pl.lit(repeated), non_existent="null").dt.epoch(
            "ms"
        )

    def instants(repeated: str) -> pl.Series:
        found = reading.select(pl.coalesce("instant", placed(wall, repeated))).to_series()
        if found.null_count():
            # A time in the hour that clocks skip was read off a clock that still had yesterday's offset.
            skipped = placed(wall - pl.duration(days=1, time_unit="ms"), repeated) + DAY
            found = found.fill_null(reading.select(skipped).to_series())
        return pl.select(_plausible(pl.lit(found))).to_series()

    earliest = instants("earliest")
    return Times(earliest, earliest if zone == "UTC" else instants("latest"))


def _plausible(millis: pl.Expr) -> pl.Expr:
    return pl.when(millis.is_between(EARLIEST, LATEST, closed="left")).then(millis)


def in_sequence(times: Times, case_ids: pl.Series) -> pl.Series:
    """Where a case's rows step back within the repeated hour, the clocks have gone back too."""
    if not (times.earliest != times.latest).any():
        return times.earliest
    rows = pl.DataFrame({"early": times.earliest, "late": times.latest, "case": case_ids})
    early, late = pl.col("early"), pl.col("late")
    if rows.select(early.diff().over("case").sign().sum()).item() < 0:  # Newest first: order tells nothing.
        return times.earliest
    repeated = pl.when(early != late).then(early)
    step = repeated.diff().over("case")
    night = (early // DAY).alias("night")
    rows = rows.with_columns(night, stepped_back=step.is_between(-HOUR, -1).fill_null(False))
    second_pass = pl.col("stepped_back").cum_max().over("case", "night")
    return rows.select(pl.when(second_pass).then(late).otherwise(early)).to_series()
