"""Finding where each partition stands, and refusing to go on from a place that would give wrong results."""

from collections.abc import Iterable

from redis import Redis

from stream_app.engine.engine import Engine
from stream_app.errors import ServiceError
from stream_app.process.meaning import meaning
from stream_app.store.redis_layout import Layout, read_layout, write_layout
from stream_app.store.redis_store import RedisStore
from stream_app.streaming.cluster import Cluster, Topic

_REBUILD = "stop the workers and run `casecast rebuild`"


def layout_for(engine: Engine, events: Topic) -> Layout:
    settings = meaning(engine.model.process, engine.model.states.supplied)
    return Layout(topic_id=events.id, partitions=events.partitions, meaning=settings)


def check_layout(redis: Redis, engine: Engine, events: Topic) -> None:
    """The first worker to come sets the layout."""
    name, wanted = engine.model.process.name, layout_for(engine, events)
    if (stored := read_layout(redis, name)) is None:
        write_layout(redis, name, wanted, replace=False)
        stored = read_layout(redis, name) or wanted
    if difference := layout_difference(stored, wanted, events.name):
        raise ServiceError(difference)


def layout_difference(stored: Layout, wanted: Layout, topic: str) -> str | None:
    if stored.format != wanted.format:
        formats = f"format {stored.format}, and this Casecast reads {wanted.format}"
        return f"the cases in Redis have {formats}: use the version that wrote them, or {_REBUILD}"
    if stored.rebuilding:
        return (
            "a rebuild has not finished: wait for it or, if it was interrupted, run `casecast rebuild` again"
        )
    if stored.topic_id != wanted.topic_id:
        return f"the cases in Redis come from an earlier topic named {topic}: to discard them, {_REBUILD}"
    if stored.partitions != wanted.partitions:
        return f"{topic} had {stored.partitions} partitions and now has {wanted.partitions}: {_REBUILD}"
    if changed := [key for key, setting in wanted.meaning.items() if stored.meaning.get(key) != setting]:
        advice = f"go back to the earlier bundle, or {_REBUILD} with this one"
        return f"this bundle changes {', '.join(changed)}, on which the stored cases depend: {advice}"
    return None


def check_eviction(redis: Redis) -> None:
    memory = redis.info("memory")
    if memory.get("maxmemory") and (policy := memory["maxmemory_policy"]).startswith("allkeys"):
        raise ServiceError(f"Redis would evict cases ({policy}): set its maxmemory-policy to noeviction")


def open_stores(
    cluster: Cluster, redis: Redis, engine: Engine, partitions: Iterable[int]
) -> dict[int, tuple[RedisStore, int]]:
    """Each partition's store, and the offset at which the partition ends."""
    events = cluster.existing("events")
    # In this order, another worker that is still writing cannot make the three look inconsistent.
    committed = cluster.committed(events)
    check_layout(redis, engine, events)
    stores = {number: RedisStore(redis, engine.model.process.name, number) for number in partitions}
    held = cluster.offsets(events)
    for number, store in stores.items():
        where = f"partition {number} of {events.name}"
        if store.is_new and committed.get(number):
            raise ServiceError(
                f"Redis has no cases for {where}, which was processed up to offset {committed[number]}: "
                f"check --redis; if its data is lost, {_REBUILD}"
            )
        if store.is_new:
            store.position.offset = held[number].start
        _check_offset(store.position.offset, held[number], where)
    return {number: (store, held[number].stop) for number, store in stores.items()}


def _check_offset(offset: int, held: range, where: str) -> None:
    if offset < held.start:
        raise ServiceError(
            f"offsets {offset} to {held.start - 1} of {where} were deleted before they were processed: "
            "stop the workers and run `casecast rebuild --keep-cases` to go on without them"
        )
    if offset > held.stop:
        raise ServiceError(f"Redis is at offset {offset} of {where}, which ends at {held.stop}: {_REBUILD}")
