"""Reading corrected dead letters, to send them again as events."""

from collections.abc import Iterable
from typing import Any

import msgspec
from xxhash import xxh3_64_hexdigest

from stream_app.engine.records import BadRecordError
from stream_app.engine.wire import EventReader
from stream_app.errors import InputError


class _Letter(msgspec.Struct):
    """A line of `casecast tail dead-letters`. Its value may have been turned from text into an object."""

    value: str | dict[str, Any] | None
    topic: str = ""
    partition: int = 0
    offset: int = 0


def corrected_events(
    lines: Iterable[bytes], source: str, reader: EventReader, now: int
) -> list[tuple[str, bytes]]:
    """Each one's case id and value. One that a worker would refuse again is an `InputError`."""
    events = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                events.append(_event(msgspec.json.decode(line, type=_Letter), reader, now))
        except BadRecordError as error:
            raise InputError(
                f"{source}, line {number}: {error}; correct or remove it. Nothing was sent"
            ) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            expected = "expected a line of `casecast tail dead-letters`"
            raise InputError(f"{source}, line {number}: {expected}, found: {error}") from None
    return events


def _event(letter: _Letter, reader: EventReader, now: int) -> tuple[str, bytes]:
    value = (
        msgspec.json.encode(letter.value) if isinstance(letter.value, dict) else (letter.value or "").encode()
    )
    event = reader.read(value, now)
    if event.event_id is None:
        # So that sending the same file twice does not count its events twice.
        event_id = xxh3_64_hexdigest(
            msgspec.json.encode([letter.topic, letter.partition, letter.offset, value])
        )
        value = msgspec.json.encode(msgspec.json.decode(value) | {"event_id": f"resent-{event_id}"})
    return event.case_id, value
