"""One contract for the memory store and the Redis store."""

from collections import Counter
from random import Random

import pytest

from stream_app.cases.reading import read_cases
from stream_app.engine.changes import census
from stream_app.engine.engine import Engine
from stream_app.engine.messages import json_lines
from stream_app.engine.records import Forget, Tick
from stream_app.errors import ServiceError
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log, sample_process
from stream_app.process.event import Event
from stream_app.process.times import DAY, NO_TIME
from stream_app.replay.encoding import event_values
from stream_app.store.memory import MemoryStore
from stream_app.store.ranking import rank
from stream_app.store.redis_connection import RedisConnection
from stream_app.store.redis_layout import Position, partition_key, saved_offset, settled_offset
from stream_app.store.redis_store import RedisStore, StaleStoreError
from stream_app.store.runner import MAX_DUE_CASES, Runner
from stream_app.training.train import train

_START = 1_700_000_000_000


@pytest.fixture(scope="module")
def log():
    return read_log(sample_log(cases=200), sample_process())


@pytest.fixture(scope="module")
def engine(log):
    return Engine(train(log, sample_process(), "average"))


@pytest.fixture(scope="module")
def history(log, engine):
    """The log's events with a tick after every hundred."""
    events = list(map(engine.reader.read, event_values(log.events, sample_process())))
    hundreds = [events[start : start + 100] for start in range(0, len(events), 100)]
    return [[*hundred, Tick(hundred[-1].timestamp)] for hundred in hundreds]


@pytest.fixture
def client(redis_url):
    with RedisConnection(redis_url).connect() as client:
        yield client


@pytest.fixture(params=["memory", "redis"])
def store(request, name):
    return (
        MemoryStore() if request.param == "memory" else RedisStore(request.getfixturevalue("client"), name, 0)
    )


def opening(*case_ids, time=_START):
    return [Event(case_id, "Receive invoice", time) for case_id in case_ids]


def saved(engine, store, records):
    return list(Runner(engine, store).run(records))


def test_a_new_store_is_empty(store):
    assert (store.clock, store.load(["a"]), store.load([]), store.due(2**52, 10)) == (NO_TIME, [], [], [])


def test_cases_come_back_as_they_were_saved(store, engine):
    ids = ["a", "checkpoint", "é\x00\n", "1e5", "x" * 512]
    [step] = saved(engine, store, [*opening(*ids), Tick(_START)])
    assert store.load(["unknown", *ids]) == step.changed.values
    assert store.clock == _START


def test_due_is_strictly_before_and_limited_and_changes_nothing(store, engine):
    saved(engine, store, opening("b", time=_START + 1) + opening("a") + opening("c", time=_START + 2))
    [first] = read_cases(store.load(["a"]))
    assert store.due(first.due, 10) == []
    assert store.due(first.due + 1, 10) == ["a"]
    assert store.due(first.due + DAY, 2) == store.due(first.due + DAY, 2) == ["a", "b"]


def test_a_case_has_only_its_latest_timer(store, engine):
    saved(engine, store, opening("a"))
    saved(engine, store, opening("a", time=_START + 3 * DAY))
    assert store.due(_START + 3 * DAY, 10) == []
    assert store.due(2**52, 10) == ["a"]


def test_a_deleted_case_takes_its_timer_with_it(store, engine):
    saved(engine, store, opening("a", "b"))
    saved(engine, store, [Forget("a")])
    assert [case.id for case in read_cases(store.load(["a", "b"]))] == store.due(2**52, 10) == ["b"]


def test_a_step_of_more_cases_than_lua_can_pass_at_once(store, engine):
    ids = [str(number) for number in range(9_001)]
    saved(engine, store, opening(*ids))
    assert len(store.load(ids)) == len(store.due(2**52, 10_000)) == 9_001
    saved(engine, store, list(map(Forget, ids)))
    assert store.due(2**52, 10) == []


def test_outputs_do_not_depend_on_the_store_or_its_cache(store, engine, history):
    def outputs(runner):
        steps = [step for records in history for step in runner.run(records)]
        return sorted(
            b"".join(step.predictions.lines + json_lines(step.alerts) for step in steps).splitlines()
        )

    assert outputs(Runner(engine, store, cache_size=3)) == outputs(Runner(engine, MemoryStore()))


def test_redis_indexes_follow_the_cases_until_none_is_left(client, name, engine, history):
    random, seen = Random(0), set()
    for records in history:
        store = RedisStore(client, name, 0)
        saved(engine, store, [*records, Forget(random.choice(records[:-1]).case_id)][random.randrange(2) :])
        cases = read_cases(client.hvals(partition_key(name, 0, "cases")))
        ranks = client.zrange(partition_key(name, 0, "ranks"), 0, -1, withscores=True)
        assert dict(ranks) == {case.id.encode(): rank(case) for case in cases if case.closed_at is None}
        assert store.census == RedisStore(client, name, 0).census == census(case.outlook for case in cases)
        seen |= {standing for standing, _ in store.census}
    assert seen == {"on_track", "at_risk", "breached"}
    saved(engine, store, [Tick(store.clock + 1000 * DAY)])
    assert client.keys(f"casecast:{name}:*") == [partition_key(name, 0, "checkpoint").encode()]
    assert store.census == Counter()


def test_the_position_is_saved_with_the_cases(client, name, engine):
    store = RedisStore(client, name, 0)
    store.position = Position(offset=7, clock_kind="live", forwarded={2: 41})
    assert RedisStore(client, name, 0).is_new
    saved(engine, store, opening("a"))
    assert RedisStore(client, name, 0).position == store.position
    assert RedisStore(client, name, 1).is_new


def test_an_offset_is_settled_only_once_its_timers_have_fired(client, name, engine):
    store = RedisStore(client, name, 0)
    saved(engine, store, opening(*map(str, range(MAX_DUE_CASES + 1))))
    store.position.offset = 7
    steps = Runner(engine, store).run([Tick(_START + DAY)])
    assert [(saved_offset(client, name, 0), settled_offset(client, name, 0)) for _ in steps] == [
        (7, 0),
        (7, 7),
    ]


def test_a_store_that_another_has_overtaken_neither_reads_nor_writes(client, name, engine):
    slow = RedisStore(client, name, 0)
    step = Runner(engine, slow).step(opening("slow"))
    saved(engine, RedisStore(client, name, 0), opening("quick"))
    for use in (lambda: slow.save(step), lambda: slow.load(["quick"]), lambda: slow.due(2**52, 1)):
        with pytest.raises(StaleStoreError):
            use()
    assert RedisStore(client, name, 0).due(2**52, 10) == ["quick"]


def test_a_redis_that_went_back_and_was_written_again_is_not_mistaken(client, name, engine):
    store, key = RedisStore(client, name, 0), partition_key(name, 0, "checkpoint")
    saved(engine, store, opening("a"))
    earlier = client.get(key)
    saved(engine, store, opening("b"))
    client.set(key, earlier)
    saved(engine, RedisStore(client, name, 0), opening("b"))
    with pytest.raises(StaleStoreError):
        saved(engine, store, opening("c"))


def test_a_script_that_fails_halfway_is_not_taken_for_a_commit(client, name, engine):
    client.set(partition_key(name, 0, "ranks"), "not a sorted set")
    with pytest.raises(Exception, match="WRONGTYPE"):
        saved(engine, RedisStore(client, name, 0), opening("a"))
    with pytest.raises(ServiceError, match="casecast rebuild"):
        RedisStore(client, name, 0)
