"""CSV and TSV. The csv module reads them, because it alone tells the line that each row came from."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.header import ROWS_SEARCHED, header_position
from stream_app.logs.formats.log_file import LogFile
from stream_app.logs.formats.text_lines import TextLines
from stream_app.logs.limits import MAX_CELL_LENGTH
from stream_app.logs.table import Table, TableBuilder, check_size, column_names
from stream_app.progress import task

_SEPARATORS = ",;\t|"
_BATCH_CELLS = 200_000

Row = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""


def read_delimited(file: LogFile, encoding: str | None) -> Table:
    builder = TableBuilder(str(file))
    separator = _separator(TextLines(file, encoding))
    rows = _rows(TextLines(file, encoding), separator, builder)
    top = list(islice(rows, ROWS_SEARCHED))
    position = header_position([cells for _, cells in top], str(file))
    header_line, header = top[position]
    check_size(str(file), file.line_count, len(header))
    names = column_names(header)
    data = _fitted(chain(top[position + 1 :], rows), header, builder)
    with task(f"Reading {file.path.name}", file.line_count) as advance:
        for lines, cells in _batches(data):
            columns = [pl.Series(name, cells[at :: len(names)], pl.String) for at, name in enumerate(names)]
            builder.add(pl.DataFrame(columns), lines)
            advance(len(lines))
    builder.rejected = [row for row in builder.rejected if row.line > header_line]
    return builder.build(points_may_group=separator == ";")


def _batches(rows: Iterator[Row]) -> Iterator[tuple[list[int], list[str]]]:
    """The cells go in one flat list: a list kept for each row would keep the garbage collector busy."""
    lines: list[int] = []
    cells: list[str] = []
    for line, row in rows:
        lines.append(line)
        cells += row
        if len(cells) >= _BATCH_CELLS:
            yield lines, cells
            lines, cells = [], []
    yield lines, cells


def _separator(text: TextLines) -> str:
    top = []
    for line in islice(text, ROWS_SEARCHED):
        text.row_length = 0
        top.append(line)
    return max(_SEPARATORS, key=lambda separator: _regularity(top, separator))


def _regularity(lines: list[str], separator: str) -> tuple[int, int]:
    """How many lines the separator splits alike. Two cells count less: any comma in a text gives two."""
    widths = Counter[int]()
    with suppress(csv.Error):
        widths.update(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    return max(((count * min(width - 1, 2), width) for width, count in widths.items()), default=(0, 0))


def _rows(text: TextLines, separator: str, builder: TableBuilder) -> Iterator[Row]:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    while True:
        try:
            for cells in reader:
                if any(cells):
                    yield line, cells
                line, text.row_length = reader.line_num + 1, 0
            return
        except csv.Error as error:
            where = f"{builder.source}: line {line}"
            if "field limit" in str(error):
                raise InputError(
                    f"{where}: expected at most {MAX_CELL_LENGTH:,} characters in a cell; an open quote?"
                ) from None
            if reader.line_num > line:
                raise InputError(
                    f"{where}: a quote opens here and is not closed at the end of a cell"
                ) from None
            builder.reject(line, "expected a quoted cell to end with its closing quote")
            line, text.row_length = reader.line_num + 1, 0


def _fitted(rows: Iterator[Row], header: list[str], builder: TableBuilder) -> Iterator[Row]:
    """Rows as wide as the header. Only separators left over at a line's end may differ."""
    width = len(header)
    named = max(position for position, name in enumerate(header, 1) if name.strip())
    for row in rows:
        line, cells = row
        if len(cells) == width:
            yield row
        elif len(cells) >= named and not "".join(cells[width:]).strip():
            yield line, (cells + [""] * width)[:width]
        elif "".join(cells).strip(" \t\0\x1a"):
            builder.reject(line, f"expected {named} cells, found {len(cells)}")
