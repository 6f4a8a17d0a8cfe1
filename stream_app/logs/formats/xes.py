"""XES, streamed through expat: memory follows the events, not the XML, and each event keeps its line."""

from dataclasses import replace
from typing import NoReturn
from xml.parsers import expat

import polars as pl

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile, chunks
from stream_app.logs.limits import MAX_ROW_LENGTH, MAX_XML_NESTING
from stream_app.logs.table import Table, TableBuilder, check_size
from stream_app.progress import task

_CASE_ID = "case:concept:name"
_BATCH_EVENTS = 10_000


def read_xes(file: LogFile) -> Table:
    """A trace's attributes become columns named `case:<key>`. Nested attributes and defaults are not read."""
    reader = _Reader(str(file))
    with file.open() as stream, task(f"Reading {file.path.name}", file.size) as advance:
        for chunk in chunks(stream):
            reader.feed(chunk)
            advance(len(chunk))
    return reader.finish()


class _Records:
    """The events or the traces: the latest as dictionaries, the rest as columns."""

    def __init__(self, source: str) -> None:
        self.builder = TableBuilder(source)
        self._records: list[dict[str, str]] = []
        self._lines: list[int] = []

    def begin(self, line: int) -> dict[str, str]:
        if len(self._records) >= _BATCH_EVENTS:
            self._store()
        self._records.append(record := {})  # type: ignore[var-annotated]
        self._lines.append(line)
        return record

    def table(self) -> Table:
        self._store()
        return self.builder.build()

    def _store(self) -> None:
        self.builder.add_records(self._records, self._lines)
        self._records, self._lines = [], []


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._events, self._traces = _Records(source), _Records(source)
        self._trace_of_event: list[int | None] = []
        self._trace_count = self._bytes_fed = 0
        self._trace: dict[str, str] | None = None
        self._event: dict[str, str] | None = None
        self._open_tags: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        # Only the depth matters, and a built-in here saves a Python call for each of millions of tags.
        self._parser.EndElementHandler = self._open_tags.remove
        self._parser.EntityDeclHandler = lambda *_: self._refuse("expected XES without entity declarations")

    def feed(self, chunk: bytes, last: bool = False) -> None:
        try:
            self._parser.Parse(chunk, last)
        except expat.ExpatError as error:
            cause = "the file is empty or cut short" if last else expat.ErrorString(error.code)
            self._refuse(f"expected well-formed XML: {cause}")
        except InputError:
            raise
        except (LookupError, ValueError) as error:
            self._refuse(f"expected XML in UTF-8, UTF-16 or a one-byte encoding: {error}")
        self._bytes_fed += len(chunk)
        if self._bytes_fed - self._parser.CurrentByteIndex > MAX_ROW_LENGTH:
            self._refuse(f"expected at most {MAX_ROW_LENGTH:,} bytes in a tag")
        check_size(self._source, 1, len(self._event or ()) + len(self._trace or ()))

    def finish(self) -> Table:
        self.feed(b"", last=True)
        events, traces = self._events.table(), self._traces.table()
        if events.cells.is_empty():
            found = f"{len(events.lines):,} without a name or a time" if len(events.lines) else "none"
            raise InputError(f"{self._source}: no usable event: expected events in traces, found {found}")
        check_size(self._source, events.cells.height, events.cells.width + traces.cells.width)
        of_events = _case_columns(traces)[pl.Series(self._trace_of_event, dtype=pl.UInt32)]
        return replace(events, cells=events.cells.with_columns(of_events.get_columns()))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        depth = len(self._open_tags)
        self._open_tags.append(tag)
        if depth == 3:
            if self._event is not None and "value" in attributes:
                self._event[attributes.get("key", "")] = attributes["value"]
        elif depth == 2:
            self._start_in_trace(tag, attributes)
        elif depth == 1:
            self._start_in_log(tag)
        elif depth == 0 and tag != "log":
            self._refuse(f"expected XES, which starts with <log>, found <{tag[:40]}>")
        elif depth >= MAX_XML_NESTING:
            self._refuse(f"expected XML nested at most {MAX_XML_NESTING} deep")

    def _start_in_log(self, tag: str) -> None:
        self._trace = self._event = None
        if tag == "trace":
            self._trace = self._traces.begin(self._parser.CurrentLineNumber)
            self._trace_count += 1
        elif tag == "event":
            self._refuse("expected each <event> inside a <trace>")

    def _start_in_trace(self, tag: str, attributes: dict[str, str]) -> None:
        self._event = None
        if self._trace is None:
            return
        if tag == "event":
            self._event = self._events.begin(self._parser.CurrentLineNumber)
            self._trace_of_event.append(self._trace_count - 1)
        elif "value" in attributes:
            self._trace["case:" + attributes.get("key", "")] = attributes["value"]

    def _refuse(self, message: str) -> NoReturn:
        raise InputError(f"{self._source}: line {self._parser.CurrentLineNumber}: {message}") from None


def _case_columns(traces: Table) -> pl.DataFrame:
    """A trace is a case even when it has no name."""
    numbers = "trace " + pl.int_range(1, len(traces.lines) + 1, eager=True).cast(pl.String)
    names = traces.cells[_CASE_ID].fill_null(numbers) if _CASE_ID in traces.cells.columns else numbers
    return pl.DataFrame([names.alias(_CASE_ID), *traces.cells.drop(_CASE_ID, strict=False)])
