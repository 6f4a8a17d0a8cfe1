"""How to reach Redis."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from stream_app.errors import InputError, ServiceError

if TYPE_CHECKING:
    import redis

_TIMEOUT_SECONDS = 4


@dataclass(frozen=True)
class RedisConnection:
    url: str = field(repr=False)
    password: str | None = field(default=None, repr=False)
    ca: Path | None = None

    def __post_init__(self) -> None:
        # The URL is never quoted: with a stray character in it, any part may be a piece of the password.
        if not _is_well_formed(self.url):
            raise InputError(
                "--redis: expected redis://[USER:PASSWORD@]HOST:PORT[/DB], rediss://... or unix://PATH, "
                "with the password percent-encoded or in CASECAST_REDIS_PASSWORD"
            )
        if self.ca and not self.url.startswith("rediss://"):
            raise InputError("--redis-ca: expected a rediss:// URL with it, found one without TLS")

    @property
    def address(self) -> str:
        """Where Redis is, without any secret."""
        parts = urlsplit(self.url)
        return parts.netloc.rpartition("@")[2] or parts.path

    @property
    def client_options(self) -> dict[str, Any]:
        """What to pass to `from_url` with the URL, for redis-py's blocking client or its asyncio one."""
        return {
            "password": self.password,
            "protocol": 2,
            "socket_timeout": _TIMEOUT_SECONDS,
            "socket_connect_timeout": _TIMEOUT_SECONDS,
            **({"ssl_ca_certs": str(self.ca)} if self.ca else {}),
        }

    def connect(self) -> "redis.Redis":
        """A client that has had an answer from the server. It never repeats a command by itself."""
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        try:
            client = redis.Redis.from_url(self.url, retry=Retry(NoBackoff(), 0), **self.client_options)
            with self.explained():
                client.ping()
        except (TypeError, ValueError):
            raise InputError("--redis: expected only options that redis-py knows after the '?'") from None
        return client

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the client's errors into one line that names the server."""
        import redis

        try:
            yield
        except redis.AuthenticationError:
            advice = "check the user in the URL, and the password there or in CASECAST_REDIS_PASSWORD"
            raise ServiceError(f"Redis at {self.address} refused the login: {advice}") from None
        except redis.RedisError as error:
            raise ServiceError(f"cannot use Redis at {self.address}: {error}") from None


def _is_well_formed(url: str) -> bool:
    try:
        parts = urlsplit(url)
        located = parts.path if parts.scheme == "unix" else parts.hostname and parts.port != 0
    except ValueError:
        return False
    stray = "@" in parts.path + parts.query + parts.fragment
    return parts.scheme in ("redis", "rediss", "unix") and bool(located) and not stray
