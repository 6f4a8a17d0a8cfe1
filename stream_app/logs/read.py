"""Reading an event log from a file or a data frame."""

from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from stream_app.errors import InputError
from stream_app.logs.case_table import joined
from stream_app.logs.event_log import EventLog
from stream_app.logs.events import events_of
from stream_app.logs.formats.delimited import read_delimited
from stream_app.logs.formats.frames import read_frame, read_parquet
from stream_app.logs.formats.json_lines import read_json_lines
from stream_app.logs.formats.log_file import LogFile
from stream_app.logs.formats.workbook import read_workbook
from stream_app.logs.formats.xes import read_xes
from stream_app.logs.rejections import nothing_usable
from stream_app.logs.table import Table
from stream_app.process.definition import Process
from stream_app.progress import note
from stream_app.wording import printable

LogSource: TypeAlias = Any
"""A path, or a pandas or polars frame. pandas is not a dependency, so its type cannot be named."""

_REJECTED_SHOWN = 3
_UNREAD_KINDS = {
    b"\xd0\xcf\x11\xe0": "an xls or password-protected workbook; save it as plain xlsx",
    b"SQLite format": "an SQLite database; export its events as CSV",
    b"%PDF-": "a PDF document",
}


def read_log(source: LogSource, process: Process) -> EventLog:
    table = read_table(source, process.log.encoding, process.log.sheet)
    if case_table := process.log.case_table:
        cases = read_table(case_table.path, process.log.encoding)
        table = joined(table, process.log.case, cases, case_table.case)
    return log_of(table, process)


def log_of(table: Table, process: Process) -> EventLog:
    """A table's events. A command-line user is told of any row that gave none."""
    log = events_of(table, process)
    if log.rejected:
        count = len(log.rejected)
        note(f"{printable(log.source)}: {count:,} {'row' if count == 1 else 'rows'} rejected:")
        for row in log.rejected[:_REJECTED_SHOWN]:
            note(f"  line {row.line}: {printable(row.reason)}")
        if count > _REJECTED_SHOWN:
            note("  `casecast inspect --json` lists them all.")
    return log


def read_table(source: LogSource, encoding: str | None = None, sheet: str | None = None) -> Table:
    if isinstance(source, str | PathLike):
        table = _read_file(LogFile.measure(Path(source)), encoding, sheet)
    else:
        table = read_frame(source)
    if table.cells.is_empty():
        raise nothing_usable(table.source, table.rejected)
    return table


def _read_file(file: LogFile, encoding: str | None, sheet: str | None) -> Table:
    if file.head.startswith(b"PAR1") or file.suffix == ".parquet":
        return read_parquet(file)
    if file.head.startswith(b"PK\x03\x04"):
        return read_workbook(file, sheet)
    if found := next((kind for mark, kind in _UNREAD_KINDS.items() if file.head.startswith(mark)), None):
        raise InputError(f"{file}: expected CSV, XES, Parquet, JSON Lines or xlsx, found {found}")
    if file.suffix in (".xes", ".xml") or file.head.startswith((b"<?xml", b"<log")):
        return read_xes(file)
    if file.suffix in (".jsonl", ".ndjson", ".json") or file.head.startswith(b'{"'):
        return read_json_lines(file, encoding)
    return read_delimited(file, encoding)
