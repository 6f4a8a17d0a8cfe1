"""A file's rows before any column has a meaning. Every format is read into this."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import polars as pl

from stream_app.errors import InputError, nearest
from stream_app.logs.event_log import RejectedRow
from stream_app.logs.limits import MAX_CELL_LENGTH, MAX_CELLS, MAX_COLUMNS, MAX_REJECTED_ROWS

JOINER = " + "
_PADDING = " \t\r\n\0\ufeff"


@dataclass(frozen=True)
class Table:
    source: str
    cells: pl.DataFrame
    """Read them with `column`, which undoes the dictionary that repetitive text is kept in."""
    lines: pl.Series
    """Where each row starts in the source, counted from 1."""
    rejected: tuple[RejectedRow, ...] = ()
    points_may_group: bool = False
    """Whether 1.234 may be over a thousand, as in the countries that separate cells by semicolons."""

    def column(self, name: str, missing: Sequence[str] = ()) -> pl.Series:
        """Trimmed text, null where empty; or Datetime, where the source has typed times.

        A name is found in any letter case. "Date + Time" is those two columns with a space between them.
        """
        if (found := self.find(name)) is not None:
            column = self.cells[found]
            column = column.cast(pl.String) if isinstance(column.dtype, pl.Categorical) else column
        elif JOINER in name:
            parts = [self.text(part, missing) for part in name.split(JOINER)]
            column = pl.select(pl.concat_str(parts, separator=" ")).to_series().alias(name)
        else:
            hint = nearest(name, self.cells.columns)
            raise InputError(f"{self.source}: no column is named {name!r}; {hint}")
        if missing and column.dtype == pl.String:
            return column.set(column.is_in(missing).fill_null(False), None)
        return column

    def text(self, name: str, missing: Sequence[str] = ()) -> pl.Series:
        return self.column(name, missing).cast(pl.String)

    def find(self, name: str) -> str | None:
        if name in self.cells.columns:
            return name
        return next((column for column in self.cells.columns if _folded(column) == _folded(name)), None)


class TableBuilder:
    """Takes rows in batches, so that a limit is met before memory runs out."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.rejected: list[RejectedRow] = []
        self._batches: list[dict[str, pl.Series]] = []
        self._lines: list[pl.Series] = []
        self._kinds: dict[str, pl.DataType] = {}
        self._rows = 0

    def add(self, cells: pl.DataFrame, lines: Sequence[int]) -> None:
        self._rows += len(lines)
        check_size(self.source, self._rows, len(self._kinds.keys() | cells.columns))
        for column in cells.select(pl.col(pl.String)):
            check_cell_lengths(self.source, column, lines.__getitem__)
        self._batches.append({column.name: self._packed(tidied(column)) for column in cells})
        self._lines.append(pl.Series(lines, dtype=pl.UInt32))

    def add_records(self, records: Sequence[dict[str, str]], lines: Sequence[int]) -> None:
        """Rows that each name their own cells."""
        names = dict.fromkeys(chain.from_iterable(records))
        check_size(self.source, len(records), len(names))
        self.add(pl.DataFrame(records, schema=dict.fromkeys(names, pl.String)), lines)

    def reject(self, line: int, reason: str) -> None:
        self.rejected.append(row := RejectedRow(line, reason))
        check_rejected(self.source, len(self.rejected), row)

    def build(self, points_may_group: bool = False) -> Table:
        columns = [
            self._column(name).alias(safe_name)
            for name, safe_name in zip(self._kinds, column_names(self._kinds), strict=True)
        ]
        lines = pl.concat([pl.Series(dtype=pl.UInt32), *self._lines], rechunk=True)
        return Table(self.source, pl.DataFrame(columns), lines, tuple(self.rejected), points_may_group)

    def _column(self, name: str) -> pl.Series:
        pieces = (
            batch.pop(name) if name in batch else pl.Series(dtype=self._kinds[name]).clear(len(lines))
            for batch, lines in zip(self._batches, self._lines, strict=True)
        )
        return pl.concat(pieces, rechunk=True)

    def _packed(self, column: pl.Series) -> pl.Series:
        """A dictionary takes a quarter of the memory, for a column whose first rows repeat themselves."""
        if column.name not in self._kinds:
            repetitive = column.dtype == pl.String and 2 * column.n_unique() < len(column)
            self._kinds[column.name] = pl.Categorical(pl.Categories.random()) if repetitive else column.dtype
        return column.cast(self._kinds[column.name])


def check_size(source: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{source}: expected at most {MAX_COLUMNS:,} columns, found {columns:,} or more")
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: expected at most {MAX_CELLS:,} cells, found {rows:,} rows of {columns:,} columns; "
            "export fewer columns or a shorter period"
        )


def check_rejected(source: str, count: int, example: RejectedRow) -> None:
    if count > MAX_REJECTED_ROWS:
        raise InputError(
            f"{source}: expected at most {MAX_REJECTED_ROWS:,} unusable rows, found more, "
            f"such as line {example.line}: {example.reason}"
        )


def check_cell_lengths(source: str, cells: pl.Series, line_of: Callable[[int], int]) -> None:
    if (too_long := cells.str.len_chars() > MAX_CELL_LENGTH).any():
        line = line_of(too_long.arg_true()[0])
        raise InputError(f"{source}: line {line}: expected at most {MAX_CELL_LENGTH:,} characters in a value")


def column_names(header: Iterable[str | None]) -> list[str]:
    """Trimmed and distinct: a second "Variant" is "Variant (2)", and a nameless third is "column 3"."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = wanted = _plain_name(cell or "") or f"column {position}"
        copies = 1
        while name in names:
            copies += 1
            name = f"{wanted} ({copies})"
        names[name] = None
    return list(names)


def _plain_name(name: str) -> str:
    trimmed = " ".join(unicodedata.normalize("NFC", name).strip(_PADDING).split())
    # To polars these two are patterns, not names.
    return f"({trimmed})" if re.fullmatch(r"\*|\^.*\$", trimmed) else trimmed


def _folded(name: str) -> str:
    return _plain_name(name).casefold()


def tidied(column: pl.Series) -> pl.Series:
    """Text that looks the same is the same, however it was padded or its accents were composed."""
    if column.dtype != pl.String:
        return column
    if (column.str.len_bytes() != column.str.len_chars()).any():
        column = column.str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")
    return column.str.strip_chars(_PADDING).replace("", None)
