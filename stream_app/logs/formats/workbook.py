"""Excel workbooks (xlsx)."""

import re
import zlib
from array import array
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import fastexcel
import numpy as np
import polars as pl

from stream_app.errors import InputError, nearest
from stream_app.logs.formats.header import ROWS_SEARCHED, header_position
from stream_app.logs.formats.log_file import LogFile, check_bytes, chunks
from stream_app.logs.table import Table, TableBuilder, check_size, column_names
from stream_app.progress import note

_CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{1,7})(\d{1,12})["']""")
_SHARED_STRING = re.compile(rb"<(?:\w{1,9}:)?si[ />]")
_SHARED_STRING_USE = re.compile(rb"""\st=["']s["'][^<]{0,200}<(?:\w{1,9}:)?v>(\d{1,12})""")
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
    """A sheet is loaded as one rectangle of text, so a far-off cell or a shared string may fill memory."""
    with ZipFile(BytesIO(content) if isinstance(content, bytes) else content) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise InputError(f"{file}: expected an xlsx workbook, found another zip archive; unpack it first")
        check_bytes(file.path, sum(member.file_size for member in archive.infolist()))
        string_sizes = _shared_string_sizes(archive)
        for name in archive.namelist():
            rows = columns = text_bytes = 0
            for piece in _pieces(archive, name):
                if addresses := _CELL_ADDRESS.findall(piece):
                    letters, numbers = map(set, zip(*addresses, strict=True))
                    rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
                uses = np.array(_SHARED_STRING_USE.findall(piece), dtype=np.int64)
                text_bytes += int(string_sizes.take(uses, mode="clip").sum())
                check_size(str(file), rows, columns)
                check_bytes(file.path, text_bytes)


def _shared_string_sizes(archive: ZipFile) -> np.ndarray:
    starts, read = array("q"), 0
    for name in (name for name in archive.namelist() if name.lower() == "xl/sharedstrings.xml"):
        for piece in _pieces(archive, name):
            starts.extend(read + found.start() for found in _SHARED_STRING.finditer(piece))
            read += len(piece)
    return np.diff(starts or [0], append=read)


def _pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Cut before closing tags, which none of the patterns spans."""
    rest = b""
    with archive.open(name) as stream:
        for chunk in chunks(stream):
            piece, closing, after = chunk.rpartition(b"</")
            yield rest + piece
            rest = closing + after
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
