"""JSON Lines: one object per event."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pydantic_core import from_json, to_json

from stream_app.errors import InputError
from stream_app.logs.formats.log_file import LogFile
from stream_app.logs.formats.text_lines import TextLines
from stream_app.logs.limits import MAX_COLUMNS
from stream_app.logs.table import Table, TableBuilder, check_size
from stream_app.process.limits import MAX_NAME_LENGTH
from stream_app.progress import task

_BATCH_ROWS = 5_000


def read_json_lines(file: LogFile, encoding: str | None) -> Table:
    if file.head.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"["):
        raise InputError(
            f"{file}: expected one JSON object per line, found an array; `jq -c '.[]'` converts it"
        )
    builder = TableBuilder(str(file))
    records = _records(TextLines(file, encoding), builder)
    with task(f"Reading {file.path.name}", file.line_count) as advance:
        while batch := list(islice(records, _BATCH_ROWS)):
            builder.add_records([record for _, record in batch], [line for line, _ in batch])
            advance(len(batch))
    return builder.build()


def _records(text: TextLines, builder: TableBuilder) -> Iterator[tuple[int, dict[str, str]]]:
    for number, line in enumerate(text, 1):
        text.row_length = 0
        if line.isspace():
            continue
        try:
            record = dict(islice(_cells(_object(line)), MAX_COLUMNS + 1))
        except ValueError as error:
            builder.reject(number, f"expected one JSON object on the line: {error}".replace(" line 1", ""))
        else:
            check_size(builder.source, 1, len(record))
            yield number, record


def _object(line: str) -> dict[str, Any]:
    """Unlike msgspec, this parser takes the NaN that Python writes for a missing number."""
    if not isinstance(value := from_json(line.rstrip()), dict):
        raise ValueError(f"found {line.strip()[:40]!r}")
    return value


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Inner keys are named `outer.inner`, except those of `attributes`, as in an event on Kafka."""
    if len(prefix) > MAX_NAME_LENGTH:
        raise ValueError(f"found over {MAX_NAME_LENGTH} characters in the keys above a value")
    for key, value in record.items():
        if isinstance(value, dict):
            inner = _cells(value, f"{prefix}{key}.")
            yield from _lifted(inner, record) if (prefix, key) == ("", "attributes") else inner
        elif isinstance(value, str):
            yield prefix + key, value
        elif (text := to_json(value, inf_nan_mode="null").decode()) != "null":
            yield prefix + key, text.removesuffix(".0")


def _lifted(attributes: Iterator[tuple[str, str]], record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in attributes:
        bare = name.removeprefix("attributes.")
        yield name if bare in record else bare, value
