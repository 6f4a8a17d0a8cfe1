"""How a worker is to run."""

from dataclasses import dataclass, field

from stream_app.engine.records import ClockKind
from stream_app.store.redis_connection import RedisConnection
from stream_app.streaming.kafka_connection import KafkaConnection


@dataclass(frozen=True)
class WorkerSettings:
    """Durations are in milliseconds."""

    kafka: KafkaConnection
    redis: RedisConnection
    http: tuple[str, int]
    clock: ClockKind
    partitions: int | None
    retention: int | None
    cached_cases: int
    session_timeout: int
    stall_after: int
    http_token: str | None = field(default=None, repr=False)
