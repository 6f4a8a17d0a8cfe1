"""Sources whose columns have types: Parquet files, and pandas and polars frames."""

from typing import Any

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile, check_bytes
from stream_app.logs.table import Table, TableBuilder, check_size, column_names

_FRAME = "the data frame"


def read_parquet(file: LogFile) -> Table:
    try:
        scan = pl.scan_parquet(file.content(), glob=False)
        check_size(str(file), scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        check_bytes(file.path, _text_bytes(scan))
        return _table(scan.collect().get_columns(), str(file))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{file}: expected a Parquet file: {str(error).partition(chr(10))[0]}") from None


def _text_bytes(scan: pl.LazyFrame) -> int:
    """Parquet stores a repeated text once, so a small file may hold any amount."""
    lengths = pl.col(pl.String).str.len_bytes(), pl.col(pl.Categorical, pl.Enum).cat.len_bytes()
    sizes = scan.select(length.cast(pl.UInt64).sum() for length in lengths).collect(engine="streaming")
    return sum(size.item() for size in sizes)


def read_frame(frame: Any) -> Table:
    if isinstance(frame, pl.LazyFrame | pl.DataFrame):
        return _table(frame.lazy().collect().get_columns(), _FRAME)
    if not hasattr(frame, "reset_index") or not hasattr(frame, "columns"):
        raise InputError(f"expected a path, or a pandas or polars frame, found {type(frame).__name__}")
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return _table([_from_pandas(column).alias(str(name)) for name, column in frame.items()], _FRAME)


def _from_pandas(column: Any) -> pl.Series:
    """Without pyarrow, which pandas users need not have, and for columns of mixed types too."""
    if getattr(column.dtype, "tz", None):
        return pl.Series(column.dt.tz_convert(None).to_numpy("datetime64[ms]")).dt.replace_time_zone("UTC")
    if column.dtype.kind == "M":
        return pl.Series(column.to_numpy("datetime64[ms]"))
    if column.dtype.kind == "f":
        return pl.Series(column.to_numpy("float64", na_value=float("nan")))
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pl.Series([None if absent else str(cell) for cell, absent in cells], dtype=pl.String)


def _table(columns: list[pl.Series], source: str) -> Table:
    names = column_names(column.name for column in columns)
    cells = pl.DataFrame([_untyped(column.alias(name)) for column, name in zip(columns, names, strict=True)])
    builder = TableBuilder(source)
    builder.add(cells, range(1, cells.height + 1))
    return builder.build()


def _untyped(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind == pl.Datetime:
        return column
    if kind.is_float():
        # pandas turns whole numbers, ids among them, into floats when one is missing.
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if kind == pl.Duration:
        return column.dt.total_seconds().cast(pl.String)
    if kind.is_nested() or kind in (pl.Object, pl.Binary):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column], pl.String)
    return column.cast(pl.String)
