"""Recomputing the stored cases from the events topic, as far as the workers had got, without outputs."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import msgspec
from redis import Redis

from stream_app.engine.engine import Engine
from stream_app.engine.records import Record, Tick
from stream_app.errors import ServiceError
from stream_app.store.redis_layout import erase_partitions, read_layout, settled_offset, write_layout
from stream_app.store.redis_store import RedisStore
from stream_app.store.runner import CACHED_CASES, Runner
from stream_app.streaming.cluster import Cluster, Topic
from stream_app.streaming.history import history
from stream_app.streaming.intake import homes_of
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.resume import check_layout, layout_for

_BATCH_RECORDS = 20_000


def rebuild(cluster: Cluster, kafka: KafkaConnection, redis: Redis, engine: Engine, incomplete: bool) -> int:
    """Returns the number of open cases. Only if `incomplete` may the topic have lost its oldest records."""
    name, topic = engine.model.process.name, _idle_topic(cluster)
    held, done = cluster.offsets(topic), _done(cluster, redis, name, topic)
    spans = [
        range(span.start, max(span.start, min(done.get(p, 0), span.stop))) for p, span in enumerate(held)
    ]
    if (lost := sum(span.start for span in held)) and not incomplete:
        raise ServiceError(
            f"{lost:,} records are gone from {topic.name}, so cases that began among them would lose their "
            "beginning: to replace the cases all the same, add --incomplete"
        )
    # First of all, so that a rebuild that is interrupted can be run again to the same offsets.
    cluster.commit(topic, {partition: span.stop for partition, span in enumerate(spans)})
    layout = layout_for(engine, topic)
    write_layout(redis, name, msgspec.structs.replace(layout, rebuilding=True), replace=True)
    erase_partitions(redis, name)
    stores = [RedisStore(redis, name, partition) for partition in range(topic.partitions)]
    positions = [store.position for store in stores]
    _refold(history(kafka, topic.name, held, spans, engine.reader, positions), stores, engine)
    for store, span in zip(stores, spans, strict=True):
        _move(store, span.stop, engine)
    write_layout(redis, name, layout, replace=True)
    return sum(store.census.total() for store in stores)


def skip_lost_records(cluster: Cluster, redis: Redis, engine: Engine) -> int:
    """Keep the cases, and go on from the oldest records that are left. Returns how many were lost."""
    topic, lost = _idle_topic(cluster), 0
    check_layout(redis, engine, topic)
    for partition, held in enumerate(cluster.offsets(topic)):
        store = RedisStore(redis, engine.model.process.name, partition)
        if not store.is_new and store.position.offset < held.start:
            lost += held.start - store.position.offset
            _move(store, held.start, engine)
    return lost


def _idle_topic(cluster: Cluster) -> Topic:
    if workers := len(cluster.workers()):
        advice = "stop them first; one that was killed counts until its session times out"
        raise ServiceError(f"workers are running ({workers}): {advice}")
    return cluster.existing("events")


def _done(cluster: Cluster, redis: Redis, name: str, topic: Topic) -> dict[int, int]:
    """Offsets before which all outputs are published. Kafka and Redis may each know a later one."""
    done, layout = cluster.committed(topic), read_layout(redis, name)
    if layout and layout.topic_id != topic.id:
        return {}  # what workers made of the new topic, they made with the old one's cases and offsets
    if layout and not layout.rebuilding:
        for partition in range(topic.partitions):
            done[partition] = max(done.get(partition, 0), settled_offset(redis, name, partition))
    return done


def _move(store: RedisStore, offset: int, engine: Engine) -> None:
    """It fires no timer, since nobody would publish the outputs."""
    store.position.offset, fold = offset, engine.new_fold()
    store.save(engine.step(fold.cases, fold.take(fold.batch(), store.clock)))


def _refold(records: Iterator[tuple[int, Record]], stores: list[RedisStore], engine: Engine) -> None:
    """A tick belongs to the partition that it is on; all else to where its case lives now."""
    runners = [Runner(engine, store, CACHED_CASES // len(stores)) for store in stores]
    while batch := list(islice(records, _BATCH_RECORDS)):
        named = {record.case_id for _, record in batch if not isinstance(record, Tick)}
        homes, shares = homes_of(list(named), len(stores)), defaultdict(list)
        for partition, record in batch:
            shares[partition if isinstance(record, Tick) else homes[record.case_id]].append(record)
        for partition, share in shares.items():
            for _ in runners[partition].run(share):
                pass
