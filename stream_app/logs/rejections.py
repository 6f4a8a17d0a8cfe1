"""Rows that give no event, each with the first reason found."""

from collections.abc import Iterable

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.event_log import RejectedRow
from stream_app.logs.table import Table, check_rejected

_SHOWN_LENGTH = 60


class Rejections:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows = list(table.rejected)
        # A blank row is no row at all.
        self.kept = table.cells.select(pl.any_horizontal(pl.all().is_not_null())).to_series()

    def reject(self, faulty: pl.Series, expected: str, cells: pl.Series) -> None:
        faulty = faulty.fill_null(False) & self.kept
        if not faulty.any():
            return
        self.kept = self.kept & ~faulty
        found = cells.filter(faulty).cast(pl.String)
        rows = (
            RejectedRow(line, f"expected {expected} in {cells.name!r}, found {_shown(cell)}")
            for line, cell in zip(self._table.lines.filter(faulty), found, strict=True)
        )
        first = next(rows)
        check_rejected(self._table.source, len(self._rows) + len(found), first)
        self._rows += [first, *rows]

    def listed(self) -> tuple[RejectedRow, ...]:
        if not self.kept.any():
            raise nothing_usable(self._table.source, self._rows)
        return tuple(sorted(self._rows))


def nothing_usable(source: str, rejected: Iterable[RejectedRow]) -> InputError:
    first = min(rejected, default=None)
    cause = f"line {first.line}: {first.reason}" if first else "expected rows of events, found none"
    return InputError(f"{source}: no usable event; {cause}")


def _shown(cell: str | None) -> str:
    if cell is None:
        return "nothing"
    return repr(cell if len(cell) <= _SHOWN_LENGTH else cell[:_SHOWN_LENGTH] + "...")
