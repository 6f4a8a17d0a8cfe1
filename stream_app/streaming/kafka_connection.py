"""How to reach Kafka."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from stream_app.errors import InputError, ServiceError, nearest

SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_ADDRESS = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):(\d{1,5})")


def split_address(address: str, option: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(address)
    if not match or int(match[3]) > 65_535:
        found = "an address with a user name or password in it" if "@" in address else repr(address)
        raise InputError(f"{option}: expected HOST:PORT, found {found}")
    return match[1] or match[2], int(match[3])


@dataclass(frozen=True)
class KafkaConnection:
    broker: str
    """HOST:PORT, or several with commas between them."""
    tls: bool = False
    ca: Path | None = None
    certificate: Path | None = None
    key: Path | None = None
    sasl: str | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if "@" in self.broker:  # before it is split: a password may hold a comma
            split_address(self.broker, "--broker")
        for server in self.servers:
            split_address(server, "--broker")
        if self.sasl and self.sasl.upper() not in SASL_MECHANISMS:
            advice = nearest(self.sasl.upper(), SASL_MECHANISMS)
            raise InputError(f"--kafka-sasl: unknown mechanism {self.sasl!r}; {advice}")
        if (self.sasl or self.user) and not (self.sasl and self.user and self.password):
            raise InputError("expected --kafka-sasl, --kafka-user and CASECAST_KAFKA_PASSWORD together")
        if self.key and not self.certificate:
            raise InputError("expected --kafka-certificate with --kafka-key")

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.broker.split(",")]

    @cached_property
    def security(self) -> dict[str, Any]:
        """Keyword arguments that aiokafka and kafka-python both take."""
        tls = self.tls or self.ca or self.certificate
        protocol = "SSL" if tls else "PLAINTEXT"
        options = {"security_protocol": protocol, "ssl_context": self._ssl_context() if tls else None}
        if not self.sasl:
            return options
        return options | {
            "security_protocol": f"SASL_{protocol}",
            "sasl_mechanism": self.sasl.upper(),
            "sasl_plain_username": self.user,
            "sasl_plain_password": self.password,
        }

    @property
    def client_options(self) -> dict[str, Any]:
        return {"bootstrap_servers": self.servers, **self.security}

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the clients' errors into one line that names the broker."""
        import aiokafka.errors
        import kafka.errors

        try:
            yield
        except (aiokafka.errors.KafkaError, kafka.errors.KafkaError) as error:
            raise ServiceError(f"cannot use Kafka at {self.broker}: {error}") from error

    def _ssl_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca)
            if self.certificate:
                context.load_cert_chain(self.certificate, self.key, password="")
        except OSError as error:
            files = ", ".join(str(path) for path in (self.ca, self.certificate, self.key) if path)
            raise InputError(f"{files}: expected unencrypted PEM files, found {error}") from None
        return context
