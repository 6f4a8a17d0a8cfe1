"""One partition's cases in Redis, saved together with its offset."""

import secrets
import time
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, get_args

import msgspec
from redis import Redis

from stream_app.engine.changes import Census
from stream_app.engine.step import Step
from stream_app.errors import ServiceError
from stream_app.store.ranking import new_ranks
from stream_app.store.redis_layout import Checkpoint, Part, decode_census, partition_key

COMMIT_SCRIPT = files(__package__).joinpath("redis_commit.lua").read_text()

_pack = msgspec.msgpack.Encoder().encode


class StaleStoreError(Exception):
    """Redis is no longer as this store last saw it: another worker wrote, or Redis lost writes."""


class RedisStore:
    """Every method raises `StaleStoreError` rather than mix two versions. Then open a new store."""

    def __init__(self, client: Redis, name: str, partition: int) -> None:
        self._client = client
        self._keys = [partition_key(name, partition, part) for part in get_args(Part)]
        self._checkpoint_key, self._cases_key, self._due_key, _, census_key = self._keys
        self._commit = client.register_script(COMMIT_SCRIPT)
        self._seen = client.get(self._checkpoint_key) or b""
        try:
            checkpoint = msgspec.json.decode(self._seen or b"{}", type=Checkpoint)
        except msgspec.DecodeError:
            advice = "stop the workers and run `casecast rebuild`"
            raise ServiceError(f"{self._checkpoint_key} in Redis is damaged: {advice}") from None
        self.clock = checkpoint.clock
        self.position = checkpoint.position
        """Saved with the next step, as it then stands."""
        self.busy_seconds = 0.0
        """The time spent waiting for Redis so far."""
        self.census = decode_census(self._read("HGETALL", census_key))

    @property
    def is_new(self) -> bool:
        return not self._seen

    def check(self) -> None:
        self._read("PING")

    def load(self, case_ids: Sequence[str]) -> list[bytes]:
        stored = self._read("HMGET", self._cases_key, *case_ids) if case_ids else ()
        return list(filter(None, stored))

    def due(self, before: int, limit: int) -> list[str]:
        found = self._read("ZRANGEBYSCORE", self._due_key, "-inf", f"({before}", "LIMIT", 0, limit)
        return list(map(bytes.decode, found))

    def save(self, step: Step) -> None:
        checkpoint = Checkpoint(secrets.token_hex(8), step.clock, int(time.time() * 1000), self.position)
        replacement = msgspec.json.encode(checkpoint)
        census_change = step.census_change()
        arguments = self._seen, replacement, step.changed.packed, _changes(step, census_change)
        started = time.perf_counter()
        if not self._commit(self._keys, arguments):
            raise StaleStoreError
        self.busy_seconds += time.perf_counter() - started
        self._seen, self.clock = replacement, step.clock
        if census_change:  # adding goes through every state
            self.census += census_change

    def _read(self, *command: object) -> Any:
        # The checkpoint is read second: if it is still ours, so was what came before it.
        started = time.perf_counter()
        pipeline: Any = self._client.pipeline(transaction=False)
        answer, checkpoint = pipeline.execute_command(*command).get(self._checkpoint_key).execute()
        self.busy_seconds += time.perf_counter() - started
        if (checkpoint or b"") != self._seen:
            raise StaleStoreError
        return answer


def _changes(step: Step, census_change: Census) -> bytes:
    return _pack(
        [
            step.deleted,
            step.changed.ids,
            step.changed.sizes.tolist(),
            step.changed.rows["due"].tolist(),
            new_ranks(step.changed.rows),
            {f"{standing}:{state}": change for (standing, state), change in census_change.items()},
        ]
    )
