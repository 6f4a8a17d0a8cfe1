"""Excel workbooks (xlsx)."""

import re
import zlib
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

import fastexcel
import polars as pl

from stream_app.errors import InputError, nearest
from stream_app.logs.formats.header import ROWS_SEARCHED, header_position
from stream_app.logs.formats.log_file import LogFile, check_bytes, chunks
from stream_app.logs.table import Table, TableBuilder, check_size, column_names
from stream_app.progress import note

_CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{1,7})(\d{1,12})["']""")
_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, UnicodeError, fastexcel.FastExcelError)


def read_workbook(file: LogFile, sheet: str | None) -> Table:
    """The named sheet, or else the one with the most rows."""
    content = file.content()
    try:
        _check_extent(file, content)
        cells = _sheet(file, fastexcel.read_excel(content), sheet)
    except (*_DAMAGE, pl.exceptions.PanicException) as error:
        raise InputError(f"{file}: expected an xlsx workbook: {str(error).partition(chr(10))[0]}") from None
    position = header_position(cells.head(ROWS_SEARCHED).rows(), str(file))
    cells.columns = column_names(cells.row(position))
    builder = TableBuilder(str(file))
    builder.add(cells[position + 1 :], range(position + 2, cells.height + 1))
    return builder.build()


def _sheet(file: LogFile, workbook: fastexcel.ExcelReader, name: str | None) -> pl.DataFrame:
    names = workbook.sheet_names
    if not names:
        raise InputError(f"{file}: expected a workbook with a sheet, found none")
    if name is None and len(names) > 1:
        name = max(names, key=lambda name: workbook.load_sheet(name, header_row=None).height)
        note(f"Reading {name!r}, the longest of {len(names)} sheets; `sheet` under [log] chooses another.")
    elif name is not None and name not in names:
        raise InputError(f"{file}: no sheet is named {name!r}; {nearest(name, names)}")
    return workbook.load_sheet(name or 0, header_row=None, skip_rows=0, dtypes="string").to_polars()


def _check_extent(file: LogFile, content: Path | bytes) -> None:
    """A sheet is loaded as one rectangle, so a single far-off cell could ask for all of memory."""
    with ZipFile(BytesIO(content) if isinstance(content, bytes) else content) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise InputError(f"{file}: expected an xlsx workbook, found another zip archive; unpack it first")
        check_bytes(file.path, sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            with archive.open(member) as stream:
                check_size(str(file), *_extent(stream))


def _extent(stream: IO[bytes]) -> tuple[int, int]:
    rows = columns = 0
    tail = b""
    for chunk in chunks(stream):
        if addresses := _CELL_ADDRESS.findall(tail + chunk):
            letters, numbers = map(set, zip(*addresses, strict=True))
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
        tail = chunk[-32:]
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
