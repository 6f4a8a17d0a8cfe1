"""JSON Lines: one object per event."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from stream_app.errors import InputError
from stream_app.logs.event_log import RejectedRow
from stream_app.logs.formats.log_file import LogFile
from stream_app.logs.formats.text_lines import TextLines
from stream_app.logs.table import Table, TableBuilder, check_size
from stream_app.process.limits import MAX_NESTING
from stream_app.progress import task

_BATCH_ROWS = 5_000
_decoder = msgspec.json.Decoder(dict[str, Any], float_hook=lambda text: text.removesuffix(".0"))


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
            record = dict(_cells(_decoder.decode(line)))
        except msgspec.DecodeError as error:
            builder.rejected.append(RejectedRow(number, f"expected one JSON object on the line: {error}"))
        except RecursionError:
            builder.rejected.append(RejectedRow(number, f"expected JSON nested at most {MAX_NESTING} deep"))
        else:
            check_size(builder.source, 1, len(record))
            yield number, record


def _cells(record: dict[str, Any], prefix: str = "", depth: int = 1) -> Iterator[tuple[str, str]]:
    """Inner keys are named `outer.inner`, except those of `attributes`, as in an event on Kafka."""
    if depth > MAX_NESTING:
        raise RecursionError
    for key, value in record.items():
        if isinstance(value, dict):
            inner = _cells(value, f"{prefix}{key}.", depth + 1)
            yield from _lifted(inner, record) if (prefix, key) == ("", "attributes") else inner
        elif value is not None:
            yield prefix + key, value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _lifted(attributes: Iterator[tuple[str, str]], record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in attributes:
        bare = name.removeprefix("attributes.")
        yield name if bare in record else bare, value
