"""A process's topics and its group of workers, as Kafka's administration sees them."""

import asyncio
import logging
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple, TypeVar

from aiokafka import errors as client_errors
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest
from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, OffsetSpec
from kafka.structs import OffsetAndMetadata

from stream_app.errors import InputError, ServiceError
from stream_app.process.definition import Process
from stream_app.progress import note
from stream_app.streaming.kafka_connection import KafkaConnection, split_address
from stream_app.wording import span

T = TypeVar("T")
Role = Literal["events", "predictions", "alerts", "dead-letters"]

ROLES: tuple[Role, ...] = ("events", "predictions", "alerts", "dead-letters")
DEFAULT_PARTITIONS = 6
_EVENTS_SETTINGS = {"message.timestamp.type": "LogAppendTime", "cleanup.policy": "delete"}
_TIMEOUT_SECONDS = 10

# The clients log every attempt to reconnect. What a user needs to know of it, Casecast says once.
for _client in ("kafka", "aiokafka"):
    logging.getLogger(_client).setLevel(logging.CRITICAL)


class Topic(NamedTuple):
    name: str
    id: str
    """Differs once the topic has been deleted and created again."""
    partitions: int


def group_of(process: Process) -> str:
    return f"casecast.{process.name}"


def client_id(clock: str) -> str:
    """Lets the tools see which clock a group's workers keep."""
    return f"casecast-{clock}"


class Cluster:
    def __init__(self, admin: KafkaAdminClient, process: Process) -> None:
        self._admin = admin
        self._process = process
        self._group = group_of(process)

    def topic(self, role: Role) -> Topic | None:
        [found] = self._admin.describe_topics([self._process.topic(role)])
        if found["error_code"] == errors.UnknownTopicOrPartitionError.errno:
            return None
        _raise_for(found["error_code"], found["name"])
        return Topic(found["name"], found.get("topic_id") or "", len(found["partitions"]))

    def existing(self, role: Role) -> Topic:
        if topic := self.topic(role):
            return topic
        advice = "check --model and --name; `casecast worker` creates the topics"
        raise ServiceError(f"there is no topic {self._process.topic(role)}: {advice}")

    def create_missing(
        self, partitions: int | None = None, retention: int | None = None
    ) -> dict[Role, Topic]:
        """`partitions` and `retention` (milliseconds) are for a new events topic. The others follow it."""
        settings = _EVENTS_SETTINGS | {"retention.ms": str(retention or -1)}
        events = self.topic("events") or self._create("events", partitions or DEFAULT_PARTITIONS, settings)
        if partitions not in (None, events.partitions):
            found = f"as the topic {events.name} has that many, found {partitions}"
            raise InputError(f"--partitions: expected {events.partitions}, {found}")
        _review(events.name, self._settings(events.name))
        return {role: self.topic(role) or self._create(role, events.partitions, {}) for role in ROLES}

    def offsets(self, topic: Topic) -> list[range]:
        """The offsets that each partition still holds."""
        partitions = [TopicPartition(topic.name, number) for number in range(topic.partitions)]
        first, end = (
            _patiently(self._admin.list_partition_offsets, dict.fromkeys(partitions, spec), "read_committed")
            for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
        return [range(first[partition].offset, end[partition].offset) for partition in partitions]

    def committed(self, topic: Topic) -> dict[int, int]:
        """The group's offsets, for the partitions that have one. Outputs before them are published."""
        offsets = _patiently(self._admin.list_group_offsets, self._group)[self._group]
        return {tp.partition: at.offset for tp, at in offsets.items() if tp.topic == topic.name}

    def commit(self, topic: Topic, offsets: Mapping[int, int]) -> None:
        """Kafka allows this only while the group has no workers."""
        wanted = {TopicPartition(topic.name, p): OffsetAndMetadata(at, "", -1) for p, at in offsets.items()}
        for error in _patiently(self._admin.alter_group_offsets, self._group, wanted).values():
            _raise_for(error.errno, topic.name)

    def workers(self) -> list[str]:
        """The client id of each of the group's members."""
        group = _patiently(self._admin.describe_groups, [self._group])[self._group]
        return [member["client_id"] for member in group["members"]]

    def _settings(self, topic: str) -> dict[str, str]:
        """Empty without the right to see them."""
        found = self._admin.describe_configs([ConfigResource("topic", topic)], config_filter="all")
        return {name: setting["value"] for name, setting in found["topic"][topic].items()}

    def _create(self, role: Role, partitions: int, settings: dict[str, str]) -> Topic:
        name = self._process.topic(role)
        wanted = {name: {"num_partitions": partitions, "configs": settings}}
        [result] = self._admin.create_topics(wanted, raise_errors=False)["topics"]
        if result["error_code"] != errors.TopicAlreadyExistsError.errno:  # another worker was quicker
            _raise_for(result["error_code"], f"creating {name}: {result['error_message']}")
        self._admin.wait_for_topics([name])
        return self.existing(role)


def _review(topic: str, settings: Mapping[str, str]) -> None:
    """Somebody else may have created the events topic, or a producer's first record may have."""
    if "compact" in settings.get("cleanup.policy", ""):
        raise ServiceError(
            f"{topic} is compacted, so Kafka would keep only each case's last event: "
            "set its cleanup.policy to delete"
        )
    if (retention := int(settings.get("retention.ms", -1))) >= 0:
        note(f"{topic} keeps records for {span(retention / 1000)}: older cases cannot be rebuilt from it")
    if settings.get("message.timestamp.type") == "CreateTime":
        note(f"{topic} has producers' arrival times: set its message.timestamp.type to LogAppendTime")


@contextmanager
def open_cluster(kafka: KafkaConnection, process: Process) -> Iterator[Cluster]:
    asyncio.run(_knock(kafka))
    timeouts = dict.fromkeys(("bootstrap_timeout_ms", "request_timeout_ms"), _TIMEOUT_SECONDS * 1000)
    with kafka.explained(), KafkaAdminClient(**kafka.client_options, **timeouts) as admin:
        yield Cluster(admin, process)


async def _knock(kafka: KafkaConnection) -> None:
    """Connect once to learn why it fails: both clients only retry, and then report a time-out."""
    for server in kafka.servers:
        host, port = split_address(server, "--broker")
        try:
            connection = await create_conn(host, port, request_timeout_ms=5000, **kafka.security)
            try:
                await connection.send(MetadataRequest([]))  # the first request that needs a login
            finally:
                connection.close()
            return
        except (OSError, client_errors.KafkaError) as error:
            cause = _cause(error)
    raise ServiceError(f"cannot use Kafka at {kafka.broker}: {cause}") from errors.KafkaConnectionError()


def _cause(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); see --kafka-ca"
    if isinstance(error, client_errors.UnsupportedSaslMechanismError | client_errors.IllegalSaslStateError):
        return "it does not offer that SASL mechanism on this port; check --kafka-sasl"
    if getattr(error, "errno", None) == errors.SaslAuthenticationFailedError.errno:
        return "it refused the login; check --kafka-user and CASECAST_KAFKA_PASSWORD"
    if isinstance(error, client_errors.KafkaError | ssl.SSLError | ConnectionResetError | TimeoutError):
        return "it did not answer as expected; check the port, and whether it wants TLS or SASL"
    return str(error)


def _patiently(call: Callable[..., T], *arguments: Any) -> T:
    """A new topic's leaders and a new group's coordinator take a moment to appear."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while True:
        try:
            return call(*arguments)
        except errors.KafkaError as error:
            if not error.retriable or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


def _raise_for(code: int, detail: str) -> None:
    if code:
        raise errors.for_code(code)(detail)
