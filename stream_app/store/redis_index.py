"""The worklist's view of Redis: every partition's ranking, merged."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import merge
from importlib.resources import files
from itertools import repeat
from typing import Any

import msgspec

from stream_app.cases.reading import read_case, read_cases
from stream_app.errors import ServiceError
from stream_app.process.case import Case
from stream_app.store.case_index import Overview, Place
from stream_app.store.redis_connection import RedisConnection
from stream_app.store.redis_layout import (
    Checkpoint,
    Layout,
    Part,
    decode_census,
    partition_key,
    read_layout,
)

_WALK_SCRIPT = files(__package__).joinpath("redis_walk.lua").read_text()
_FIRST_CHUNK, _LARGEST_CHUNK = 32, 512


class RedisIndex:
    def __init__(self, redis: RedisConnection, name: str) -> None:
        self._name, self._explained = name, redis.explained
        self._client: Any = redis.connect()
        self._walk_script = self._client.register_script(_WALK_SCRIPT)

    def overview(self) -> Overview:
        partitions = self._partitions()
        checkpoints = list(map(self._checkpoint, self._ask(partitions, "GET", "checkpoint")))
        census = sum(map(decode_census, self._ask(partitions, "HGETALL", "census")), Counter())
        replay = any(each.position.clock_kind == "replay" for each in checkpoints)
        return Overview(census, [each.clock for each in checkpoints], "replay" if replay else "live")

    def case(self, case_id: str) -> Case | None:
        found = filter(None, self._ask(self._partitions(), "HGET", "cases", _encoded(case_id)))
        return next(map(read_case, found), None)

    def walk(self, ranks: range, after: Place | None = None) -> Iterator[Place]:
        start = after if after and after.rank >= ranks.start else Place(ranks.start, "")
        yield from merge(*(self._walk(partition, start, ranks.stop) for partition in self._partitions()))

    def snapshots(self, ranks: range) -> Iterator[Iterator[Place]]:
        span = ranks.start, f"({ranks.stop}", "WITHSCORES"
        for partition in self._partitions():
            yield _places(self._ask([partition], "ZRANGEBYSCORE", "ranks", *span)[0], partition)

    def load(self, places: Sequence[Place]) -> list[Case]:
        wanted = defaultdict(list)
        for place in places:
            wanted[place.partition].append(place.case_id)
        pipeline = self._client.pipeline(transaction=False)
        for partition, case_ids in wanted.items():
            pipeline.hmget(partition_key(self._name, partition, "cases"), case_ids)
        with self._explained():
            answers = dict(zip(wanted, map(iter, pipeline.execute()), strict=True))
        return read_cases([stored for place in places if (stored := next(answers[place.partition]))])

    def _walk(self, partition: int, after: Place, stop: int) -> Iterator[Place]:
        key, size = partition_key(self._name, partition, "ranks"), _FIRST_CHUNK
        while True:
            with self._explained():
                answer = self._walk_script([key], [after.rank, _encoded(after.case_id), stop, size])
            chunk = list(_places(answer, partition))
            yield from chunk
            if len(chunk) < size:
                return
            after, size = chunk[-1], min(2 * size, _LARGEST_CHUNK)

    def _partitions(self) -> range:
        """Asked each time, since a rebuild or a first worker may have changed the answer."""
        with self._explained():
            layout = read_layout(self._client, self._name) or Layout()
        if layout.rebuilding:
            raise ServiceError("the cases are being rebuilt; they will be back when `casecast rebuild` ends")
        if layout.format != Layout().format:
            raise ServiceError("another version of Casecast stored these cases; run the same as the workers")
        return range(layout.partitions)

    def _ask(self, partitions: Sequence[int], command: str, part: Part, *arguments: object) -> list[Any]:
        pipeline = self._client.pipeline(transaction=False)
        for partition in partitions:
            pipeline.execute_command(command, partition_key(self._name, partition, part), *arguments)
        with self._explained():
            return list(pipeline.execute())

    def _checkpoint(self, stored: bytes | None) -> Checkpoint:
        try:
            return msgspec.json.decode(stored or b"{}", type=Checkpoint)
        except msgspec.DecodeError:
            raise ServiceError(f"the cases of {self._name} are damaged; the workers' log says more") from None


def _places(answer: list[bytes], partition: int) -> Iterator[Place]:
    """From members and scores in turn."""
    ranks = array("d", map(float, answer[1::2]))  # an export holds on to these
    return map(Place, map(int, ranks), map(bytes.decode, answer[::2]), repeat(partition))


def _encoded(case_id: str) -> bytes:
    return case_id.encode(errors="replace")
