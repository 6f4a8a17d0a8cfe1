"""The options that say how to reach Kafka and Redis, the same for every command that needs them."""

import inspect
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from stream_app.errors import InputError
from stream_app.store.redis_connection import RedisConnection
from stream_app.streaming.kafka_connection import SASL_MECHANISMS, KafkaConnection

Command = Callable[..., None]


def _option(name: str, metavar: str | None, description: str) -> Any:
    variable = f"CASECAST_{name.upper().replace('-', '_')}"
    return Option(f"--{name}", metavar=metavar, envvar=variable, help=description, show_default=False)


Partitions = Annotated[
    int | None,
    Option(
        min=1, metavar="N", envvar="CASECAST_PARTITIONS", help="For topics that are missing; 6 by default."
    ),
]


def _file(name: str, description: str) -> Any:
    return _option(name, "FILE", description)


def secret(variable: str) -> str | None:
    """Passwords are never options: any user of the machine can read a command line."""
    if path := os.environ.get(f"{variable}_FILE"):
        try:
            return Path(path).read_text().rstrip("\r\n")
        except OSError as error:
            raise InputError(f"{variable}_FILE: expected a readable file, found {error.strerror}") from None
    return os.environ.get(variable) or None


def _kafka(
    broker: Annotated[str | None, _option("broker", "HOST:PORT", "Kafka; commas separate several.")] = None,
    kafka_tls: Annotated[bool, _option("kafka-tls", None, "Use TLS; implied by the next two.")] = False,
    kafka_ca: Annotated[Path | None, _file("kafka-ca", "Trust these authorities, not the system's.")] = None,
    kafka_certificate: Annotated[Path | None, _file("kafka-certificate", "A client certificate.")] = None,
    kafka_key: Annotated[Path | None, _file("kafka-key", "The client certificate's key.")] = None,
    kafka_sasl: Annotated[str | None, _option("kafka-sasl", "NAME", ", ".join(SASL_MECHANISMS))] = None,
    kafka_user: Annotated[
        str | None, _option("kafka-user", "NAME", "The password comes from CASECAST_KAFKA_PASSWORD.")
    ] = None,
) -> KafkaConnection | None:
    if not broker:
        return None
    password = secret("CASECAST_KAFKA_PASSWORD")
    return KafkaConnection(
        broker, kafka_tls, kafka_ca, kafka_certificate, kafka_key, kafka_sasl, kafka_user, password
    )


def _redis(
    redis_url: Annotated[
        str | None, _option("redis", "URL", "redis:// or rediss://; see also CASECAST_REDIS_PASSWORD.")
    ] = None,
    redis_ca: Annotated[Path | None, _file("redis-ca", "Also trust these authorities.")] = None,
) -> RedisConnection | None:
    return RedisConnection(redis_url, secret("CASECAST_REDIS_PASSWORD"), redis_ca) if redis_url else None


def with_kafka(command: Command) -> Command:
    """Offer the Kafka options, and pass them as the parameter `kafka`. With a default, it may be None."""
    return _expand(command, "kafka", _kafka, "expected --broker HOST:PORT, or CASECAST_BROKER")


def with_redis(command: Command) -> Command:
    """Offer the Redis options, and pass them as the parameter `redis`."""
    return _expand(command, "redis", _redis, "expected --redis URL, or CASECAST_REDIS")


def _expand(command: Command, name: str, build: Callable[..., object], if_missing: str) -> Command:
    own = dict(inspect.signature(command).parameters)
    required = own.pop(name).default is inspect.Parameter.empty
    added = inspect.signature(build).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        connection = build(**{option: arguments.pop(option) for option in added})
        if connection is None and required:
            raise InputError(if_missing)
        command(**arguments, **{name: connection})

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own.values(), *added.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
