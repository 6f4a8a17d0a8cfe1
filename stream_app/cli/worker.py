"""`casecast worker`"""

import logging
from typing import Annotated, Any, Literal

from typer import Option

from stream_app.cli.connection import Partitions, secret, with_kafka, with_redis
from stream_app.cli.options import ModelPath, Name, opened_model
from stream_app.errors import InputError
from stream_app.process.times import SECOND, parse_duration
from stream_app.store.redis_connection import RedisConnection
from stream_app.streaming.kafka_connection import KafkaConnection, split_address
from stream_app.streaming.settings import WorkerSettings


def _option(name: str, description: str, **details: Any) -> Any:
    return Option(envvar=f"CASECAST_{name}", help=description, **details)


def _duration(name: str, description: str) -> Any:
    return _option(name, description, metavar="DURATION")


@with_redis
@with_kafka
def command(
    model: ModelPath,
    kafka: KafkaConnection,
    redis: RedisConnection,
    name: Name = None,
    http: Annotated[str, _option("HTTP", "Where to serve HTTP.", metavar="HOST:PORT")] = "127.0.0.1:6066",
    clock: Annotated[Literal["live", "replay"], _option("CLOCK", "What moves time on.")] = "live",
    partitions: Partitions = None,
    retention: Annotated[
        str | None, _duration("RETENTION", "For a new events topic; unlimited by default.")
    ] = None,
    cached_cases: Annotated[int, _option("CACHED_CASES", "Cases kept in memory.", min=0)] = 100_000,
    session_timeout: Annotated[
        str, _duration("SESSION_TIMEOUT", "How long Kafka waits for a dead worker.")
    ] = "10s",
    stall_after: Annotated[str, _duration("STALL_AFTER", "Without progress, fail /healthz then.")] = "30s",
) -> None:
    """Turn the events topic into predictions and alerts. Start more workers to share the partitions."""
    settings = WorkerSettings(
        kafka,
        redis,
        split_address(http, "--http"),
        clock,
        partitions,
        _millis(retention, "--retention") if retention else None,
        cached_cases,
        _millis(session_timeout, "--session-timeout"),
        _millis(stall_after, "--stall-after"),
        secret("CASECAST_HTTP_TOKEN"),
    )
    served = opened_model(model, name)

    from stream_app.engine.engine import Engine
    from stream_app.streaming.app import run_worker

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.ERROR)
    logging.getLogger("casecast").setLevel(logging.INFO)
    run_worker(Engine(served), settings)


def _millis(duration: str, option: str) -> int:
    try:
        if (millis := parse_duration(duration)) < SECOND:
            raise ValueError("expected at least 1s")
    except ValueError as error:
        raise InputError(f"{option}: {error}, found {duration!r}") from None
    return millis
