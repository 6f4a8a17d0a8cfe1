"""What Casecast keeps in Redis, and under which keys."""

from collections import Counter
from typing import Any, Literal

import msgspec
from msgspec import Struct
from redis import Redis

from stream_app.engine.changes import Census
from stream_app.engine.records import ClockKind
from stream_app.process.case import CASE_FORMAT
from stream_app.process.times import NO_TIME

STORE_FORMAT = 1

Part = Literal["checkpoint", "cases", "due", "ranks", "census"]
"""A partition's keys:

- `checkpoint`: a `Checkpoint` as JSON.
- `cases`: a hash from case id to the case as `cases/packing.py` writes it.
- `due`: case ids, scored by `Case.due`.
- `ranks`: the ids of open cases, scored by `ranking.rank`.
- `census`: a hash from "<standing>:<state>" to a number of open cases.
"""


def decode_census(stored: dict[bytes, bytes]) -> Census:
    groups: dict[Any, int] = {tuple(group.decode().split(":", 1)): int(n) for group, n in stored.items()}
    return Counter(groups)


def partition_key(name: str, partition: int, part: Part) -> str:
    return f"casecast:{name}:{partition}:{part}"


def layout_key(name: str) -> str:
    return f"casecast:{name}:layout"


class Layout(Struct, kw_only=True):
    """What a process's stored cases were made from. They are of no use with anything else."""

    format: tuple[int, int] = (STORE_FORMAT, CASE_FORMAT)
    topic_id: str = ""
    partitions: int = 0
    meaning: dict[str, str] = {}
    rebuilding: bool = False


class Position(Struct):
    """How far a partition of the events topic has been taken in."""

    offset: int = 0
    clock_kind: ClockKind | None = None
    """That of its ticks, once it has had one."""
    forwarded: dict[int, int] = {}
    """The highest offset received from each partition that forwards to it."""
    last_input: int = 0
    """When its latest event reached Kafka."""


class Checkpoint(Struct):
    version: str = ""
    """Random: a counter would go back with a Redis that lost its last writes, and then match by mistake."""
    clock: int = NO_TIME
    saved_at: int = 0
    position: Position = msgspec.field(default_factory=Position)


def read_layout(client: Redis, name: str) -> Layout | None:
    stored = client.get(layout_key(name))
    return msgspec.json.decode(stored, type=Layout) if stored else None


def write_layout(client: Redis, name: str, layout: Layout, *, replace: bool) -> None:
    client.set(layout_key(name), msgspec.json.encode(layout), nx=not replace)


def check_writable(client: Redis, name: str) -> None:
    """Raises what a commit would, if Redis is full or read-only."""
    client.set(f"casecast:{name}:writable", "", px=1)


def saved_offset(client: Redis, name: str, partition: int) -> int:
    """Zero for a partition whose checkpoint is missing or damaged."""
    return _checkpoint(client, name, partition).position.offset


def settled_offset(client: Redis, name: str, partition: int) -> int:
    """The same, but also zero while timers that the ticks before it have reached are yet to fire."""
    checkpoint = _checkpoint(client, name, partition)
    unfired = client.zcount(partition_key(name, partition, "due"), "-inf", f"({checkpoint.clock}")
    return 0 if unfired else checkpoint.position.offset


def _checkpoint(client: Redis, name: str, partition: int) -> Checkpoint:
    try:
        stored = client.get(partition_key(name, partition, "checkpoint")) or b"{}"
        return msgspec.json.decode(stored, type=Checkpoint)
    except msgspec.DecodeError:
        return Checkpoint()


def erase_partitions(client: Redis, name: str) -> None:
    for key in client.scan_iter(match=f"casecast:{name}:[0-9]*", count=1000):
        client.unlink(key)
