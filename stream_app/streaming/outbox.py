"""Records on their way to the events topic, each to the partition of its case."""

from collections.abc import Sequence

from stream_app.engine.control import HEADER, TICK, tick_value
from stream_app.engine.records import Tick
from stream_app.process.definition import Process
from stream_app.streaming.cluster import Topic, open_cluster
from stream_app.streaming.fetch import Headers
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.partitioning import homes
from stream_app.streaming.publisher import Parcel, sending


class Outbox:
    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self._empty()

    def __len__(self) -> int:
        return sum(map(len, self._values))

    def add(self, case_ids: Sequence[str], values: Sequence[bytes], kind: bytes | None = None) -> None:
        """`kind` marks records of Casecast's own."""
        keys = list(map(str.encode, case_ids))
        places = homes(keys, self._topic.partitions)
        headers = [(HEADER, kind)] if kind else []
        for partition in range(self._topic.partitions):
            rows = (places == partition).nonzero()[0].tolist()
            self._keys[partition] += map(keys.__getitem__, rows)
            self._values[partition] += map(values.__getitem__, rows)
            self._headers[partition] += [headers] * len(rows)

    def tick(self, tick: Tick) -> None:
        """To every partition."""
        for keys, values, headers in zip(self._keys, self._values, self._headers, strict=True):
            keys.append(None)
            values.append(tick_value(tick))
            headers.append([(HEADER, TICK)])

    def parcels(self) -> list[Parcel]:
        """Empties the outbox."""
        columns = zip(self._keys, self._values, self._headers, strict=True)
        self._empty()
        return [Parcel(self._topic.name, partition, *each) for partition, each in enumerate(columns)]

    def _empty(self) -> None:
        partitions = range(self._topic.partitions)
        self._keys: list[list[bytes | None]] = [[] for _ in partitions]
        self._values: list[list[bytes]] = [[] for _ in partitions]
        self._headers: list[list[Headers]] = [[] for _ in partitions]


def send_to_events(
    kafka: KafkaConnection,
    process: Process,
    case_ids: Sequence[str],
    values: Sequence[bytes],
    kind: bytes | None = None,
) -> None:
    with open_cluster(kafka, process) as cluster:
        outbox = Outbox(cluster.existing("events"))
    outbox.add(case_ids, values, kind)
    with sending(kafka) as send:
        send(outbox.parcels())
