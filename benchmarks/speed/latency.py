"""From when an event is due to be sent until a subscriber has its prediction, with a live clock."""

import gc
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import numpy as np
import polars as pl
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.waiting import until
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import SOURCES
from stream_app.replay.encoding import event_values

_RATE = 1_000
_WARM_UP_SECONDS, _SECONDS = 15, 15  # a new broker takes that long to compile its paths for small requests


class _Answer(msgspec.Struct):
    case_id: str
    seq: int
    trigger: str


def latency(servers: Servers) -> dict[str, float]:
    """In milliseconds. The producer and the subscriber are confluent-kafka's, and hold nothing back."""
    source, count = SOURCES["bpic2012"], _RATE * (_WARM_UP_SECONDS + _SECONDS)
    client = {"bootstrap.servers": servers.broker, "socket.nagle.disable": True}
    with servers.deployment(source.bundle()) as deployment, ThreadPoolExecutor() as pool:
        worker = deployment.start_worker()
        until(deployment.is_ready, "the worker")
        times = int(time.time() * 1000) + pl.int_range(count, dtype=pl.Int64) * 1000 // _RATE
        events = source.log().events.head(count).with_columns(timestamp=times)
        case_ids, values = events["case_id"].to_list(), event_values(events, deployment.model.process)
        before = worker.usage.cpu_seconds
        gc.disable()  # a collection here would count as the worker's delay
        try:
            listening = pool.submit(_listen, client, deployment, count)
            due = _send(client, deployment.events, case_ids, values)
            arrived = listening.result()
        finally:
            gc.enable()
        cores = (worker.usage.cpu_seconds - before) * _RATE / count
    seen, delays = Counter[str](), []
    for case_id, sent in zip(case_ids, due, strict=True):
        seen[case_id] += 1
        delays.append(1000 * (arrived[case_id, seen[case_id]] - sent))
    p50, p99, worst = np.percentile(delays[_RATE * _WARM_UP_SECONDS :], [50, 99, 100]).tolist()
    return {"p50": p50, "p99": p99, "max": worst, "events": _RATE * _SECONDS, "cores": cores}


def _send(client: dict, topic: str, case_ids: list[str], values: list[bytes]) -> list[float]:
    """When each was due: a sender that falls behind must not hide the wait."""
    producer = Producer(client | {"partitioner": "murmur2_random", "linger.ms": 0})
    producer.list_topics(topic)
    due = (time.monotonic() + np.arange(len(values)) / _RATE).tolist()
    for case_id, value, moment in zip(case_ids, values, due, strict=True):
        time.sleep(max(0, moment - time.monotonic()))
        producer.produce(topic, value, case_id)
        producer.poll(0)
    producer.flush()
    return due


def _listen(client: dict, deployment: Deployment, count: int) -> dict[tuple[str, int], float]:
    arrived, decode = {}, msgspec.json.Decoder(_Answer).decode
    topic = deployment.model.process.topic("predictions")
    with closing(Consumer(client | {"group.id": "subscriber", "enable.auto.commit": False})) as consumer:
        consumer.assign([TopicPartition(topic, partition, 0) for partition in deployment.partitions])
        while len(arrived) < count:
            if (record := consumer.poll(60)) is None:
                raise TimeoutError("the predictions stopped coming")
            if (answer := decode(record.value())).trigger == "event":
                arrived[answer.case_id, answer.seq] = time.monotonic()
    return arrived
