"""Where going on would give wrong results, a worker stops and says what to do, and that works."""

import json
import time
from contextlib import suppress
from pathlib import Path

from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions, NewTopic

from benchmarks.rig.children import Streams
from deploy.services import Redis
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_process
from stream_app.replay.encoding import event_values
from tests.streaming.stack import by_id, until

_REPLAY = ("--clock", "replay")


def _events(activity, count=20):
    return [{"case_id": f"C{n}", "activity": activity, "timestamp": time.time()} for n in range(count)]


def _done(futures):
    for future in futures.values():
        future.result(30)


def _change_layout(stack, **changes):
    key = f"casecast:{stack.name}:layout"
    stack.redis.set(key, json.dumps(json.loads(stack.redis.get(key)) | changes))


def _seqs(stack, activity):
    predictions = by_id(stack.messages("predictions")).values()
    return [each["seq"] for each in predictions if each["activity"] == activity]


def test_an_emptied_redis_is_rebuilt_exactly_and_nothing_is_published_twice(stack, invoices):
    process = sample_process()
    events = read_log(invoices, process).events[:3_000]
    worker = stack.worker(*_REPLAY, "--partitions", "3").ready()
    producer = stack.producer()  # librdkafka's partitioner: two thirds of the events are forwarded
    for stretch in events.iter_slices(500):
        for case_id, value in zip(stretch["case_id"], event_values(stretch, process), strict=True):
            producer.produce(stack.topic("events"), value, case_id)
        tick = json.dumps({"tick": json.loads(value)["timestamp"], "clock": "replay"})
        for partition in range(3):
            producer.produce(stack.topic("events"), tick, partition=partition, headers={"casecast": "tick"})
        producer.flush(30)
    stack.settle()
    assert "stop them first" in stack.run("rebuild", status=1).stderr
    before, published = stack.stored(), stack.ends("predictions")

    stack.redis.delete(*stack.redis.keys(f"casecast:{stack.name}:*"))
    stack.send(*_events("Waiting"))
    assert "Redis has no cases" in worker.refusal() and "casecast rebuild" in worker.refusal()
    stack.run("rebuild")
    assert stack.stored() == before
    assert stack.ends("predictions") == published

    # As an interrupted rebuild leaves it.
    _change_layout(stack, rebuilding=True)
    stack.redis.delete(f"casecast:{stack.name}:1:cases")
    assert "a rebuild has not finished" in stack.worker(*_REPLAY).refusal()
    stack.run("rebuild")
    assert stack.stored() == before

    _change_layout(stack, format=[999, 1])
    assert "use the version that wrote them" in stack.worker(*_REPLAY).refusal()
    stack.run("rebuild")
    stack.worker(*_REPLAY)
    stack.settle()
    assert sum(stack.ends("predictions")) == sum(published) + 20


def test_more_partitions_need_a_rebuild_which_moves_the_cases(stack):
    worker = stack.worker("--partitions", "2").ready()
    producer = stack.producer()
    for event in _events("First"):
        producer.produce(stack.topic("events"), json.dumps(event), event["case_id"])
    producer.flush(30)
    stack.settle()
    _done(stack.admin.create_partitions([NewPartitions(stack.topic("events"), 5)]))
    assert "had 2 partitions and now has 5: stop the workers and run `casecast rebuild`" in worker.refusal()
    assert "Open cases: 20" in stack.run("rebuild").stdout
    worker = stack.worker().ready()
    stack.send(*_events("Second"))
    stack.settle()
    assert _seqs(stack, "Second") == [2] * 20
    worker.stop()
    before = stack.stored()
    stack.run("rebuild")
    assert stack.stored() == before


def test_a_topic_created_again_under_a_running_worker(stack):
    worker = stack.worker("--partitions", "1").ready()
    stack.send(*_events("First"))
    stack.settle()
    worker.freeze()
    _done(stack.admin.delete_topics([stack.topic("events")]))
    _done(stack.admin.create_topics([NewTopic(stack.topic("events"), 1)]))
    stack.send(*_events("Second", 60))  # past the worker's offset, so that no fetch fails
    worker.thaw()
    assert "an earlier topic" in worker.refusal()
    published = len(stack.messages("predictions"))
    stack.run("rebuild")
    stack.worker()
    stack.settle()
    assert [each["seq"] for each in stack.messages("predictions")[published:]] == [1] * 60


def test_records_deleted_before_they_were_processed(stack):
    worker = stack.worker(*_REPLAY, "--partitions", "1").ready()
    stack.send(*_events("First"))
    stack.settle()
    worker.stop()
    stack.send(*_events("Lost"), *_events("Third"))
    _done(stack.admin.delete_records([TopicPartition(stack.topic("events"), 0, 40)]))
    refusal = stack.worker(*_REPLAY).refusal()
    assert "offsets 20 to 39" in refusal and "rebuild --keep-cases" in refusal
    kept = stack.stored()
    assert "40 records are gone" in stack.run("rebuild", status=1).stderr
    assert stack.stored() == kept
    assert "skipped: 20" in stack.run("rebuild", "--keep-cases").stdout
    worker = stack.worker(*_REPLAY)
    stack.settle()
    assert _seqs(stack, "Third") == [2] * 20
    worker.stop()
    assert "Open cases: 20" in stack.run("rebuild", "--incomplete").stdout


def test_an_events_topic_that_somebody_else_made(stack, invoices):
    def create(**settings):
        _done(stack.admin.create_topics([NewTopic(stack.topic("events"), 1, config=settings)]))

    create(**{"cleanup.policy": "compact,delete"})
    assert "set its cleanup.policy to delete" in stack.worker().refusal()
    stack.name += "-plain"
    create()
    notes = stack.run("replay", invoices).stderr
    assert "keeps records for 7 days" in notes and "LogAppendTime" in notes


def test_a_live_worker_stops_at_a_replay_and_leaves_it_unspoilt(stack, invoices):
    stack.run("replay", invoices)
    sent = stack.ends("events")
    assert "--clock replay" in stack.worker().refusal()
    assert stack.ends("events") == sent
    assert not any(stack.ends("alerts"))


def test_a_redis_that_evicts_is_refused(stack, start_server):
    settings = {"maxmemory": "64mb", "maxmemory-policy": "allkeys-lru"}
    stack.environment["CASECAST_REDIS"] = start_server(Redis, settings=settings).url
    assert "noeviction" in stack.worker().refusal()


def test_by_default_a_worker_listens_on_loopback_alone(stack, tmp_path):
    log = tmp_path / "worker.log"
    worker = stack.spawn("worker", streams=Streams(log, log))
    try:
        until(lambda: "127.0.0.1:6066" in log.read_text())
        if "cannot listen" not in log.read_text():  # a developer's own worker may have the port
            assert _listening(worker.pid) == ["0100007F:17B2"]
    finally:
        worker.kill()


def _listening(pid):
    """A process's addresses, as Linux writes them."""
    sockets = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            sockets.add(descriptor.readlink().name)
    rows = [
        line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()
    ]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]


def test_a_busy_port_is_named(stack):
    port = stack.redis_url.rpartition(":")[2]
    assert (
        f"cannot listen on 127.0.0.1:{port}"
        in stack.run("worker", "--http", f"127.0.0.1:{port}", status=1).stderr
    )
