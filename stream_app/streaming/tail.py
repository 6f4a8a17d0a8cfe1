"""Following an output topic, as JSON lines or as the rows of a table."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from stream_app.process.definition import Process
from stream_app.progress import note
from stream_app.streaming.cluster import Role, open_cluster
from stream_app.streaming.dead_letters import described
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.reader import FOREVER, read
from stream_app.wording import printable, span

Message = dict[str, Any]
Column = tuple[str, int, Callable[[Message], object]]
"""A heading, a width, and what goes under it."""

_RECENT = 10


def _time(text: str | None) -> str:
    return (text or "")[:16].replace("T", " ")


def _chance(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.0%}"


_AS_OF: Column = ("As of (UTC)", 16, lambda message: _time(message["as_of"]))
_CASE: Column = ("Case", 14, lambda message: message["case_id"])
_COLUMNS: dict[Role, list[Column]] = {
    "predictions": [
        _AS_OF,
        _CASE,
        ("Remaining", 12, lambda m: "closed" if m["closed"] else span(m["remaining_seconds"]["p50"])),
        ("Breach", 6, lambda m: _chance(m["breach_probability"])),
        ("Trigger", 7, lambda m: m["trigger"]),
        ("Latest activity", 0, lambda m: m["activity"]),
    ],
    "alerts": [
        _AS_OF,
        _CASE,
        ("Alert", 16, lambda m: f"{m['type']} {m['status']}"),
        ("Chance", 6, lambda m: _chance(m["probability"])),
        ("Deadline", 16, lambda m: _time(m["deadline"])),
        ("Reasons", 0, lambda m: ". ".join(m["reasons"])),
    ],
    "dead-letters": [
        ("Source", 12, lambda m: f"{m.get('partition')}:{m.get('offset')}"),
        ("Key", 14, lambda m: (m["key"] or "")[:80]),
        ("Reason", 14, lambda m: m.get("reason")),
        ("Detail", 0, lambda m: m.get("detail")),
    ],
}


def tail(
    kafka: KafkaConnection, process: Process, role: Role, *, from_start: bool, follow: bool
) -> Iterator[list[bytes]]:
    """JSON values, in order within each case. Unless `from_start`, it begins at each partition's last few."""
    with open_cluster(kafka, process) as cluster:
        topic = cluster.existing(role)
        held = cluster.offsets(topic)
    starts = [offsets.start if from_start else max(offsets.start, offsets.stop - _RECENT) for offsets in held]
    spans = {p: range(start, FOREVER if follow else held[p].stop) for p, start in enumerate(starts)}
    if follow:
        note(f"Following {topic.name}; Ctrl-C ends it")
    for _, records, _ in read(kafka, topic.name, spans):
        if role == "dead-letters":
            yield [msgspec.json.encode(described(letter)) for letter in records]
        else:
            yield [record.value for record in records if record.value]


def heading(role: Role) -> str:
    return "  ".join(title.ljust(width) for title, width, _ in _COLUMNS[role])


def row(role: Role, value: bytes) -> str:
    message = msgspec.json.decode(value)
    return "  ".join(printable(str(cell(message))).ljust(width) for _, width, cell in _COLUMNS[role])
