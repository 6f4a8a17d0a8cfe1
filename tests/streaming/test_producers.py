"""Careless producers, all against one live worker: the right result or a dead letter, and never a stall."""

import json
import time
import uuid
from random import Random

import pytest

from stream_app.process.limits import MAX_RECORD_BYTES
from tests.streaming.stack import Stack, by_id, until

_NOW = int(time.time())


@pytest.fixture(scope="module")
def live(broker, redis_url, bundle, tmp_path_factory):
    stack = Stack(f"test-{uuid.uuid4().hex[:8]}", broker, redis_url, bundle, tmp_path_factory.mktemp("live"))
    worker = stack.worker("--partitions", "3").ready()
    yield stack
    worker.stop()
    stack.close()


def event(case_id, activity="Receive invoice", timestamp=_NOW, **fields):
    return {"case_id": case_id, "activity": activity, "timestamp": timestamp, **fields}


def predictions(stack, case_id, count):
    """The case's event predictions in order, once there are `count`."""

    def found():
        messages = by_id(stack.messages("predictions")).values()
        own = [each for each in messages if (each["case_id"], each["trigger"]) == (case_id, "event")]
        return len(own) >= count and own

    return until(found)


def produce(stack, *values, key=None, settings=None, **options):
    producer = stack.producer(**settings or {})
    for value in values:
        producer.produce(
            stack.topic("events"), json.dumps(value) if type(value) is dict else value, key, **options
        )
    assert producer.flush(30) == 0


def test_a_case_is_counted_once_whichever_partitioner_sends_it(live):
    cases = [f"mixed-{number}" for number in range(12)]
    senders = [live.producer(partitioner=name) for name in ("consistent_random", "murmur2_random", "random")]
    for sender, keyed in zip([*senders, senders[0]], (True, True, True, False), strict=True):
        for case_id in cases:
            sender.produce(live.topic("events"), json.dumps(event(case_id)), case_id if keyed else None)
        assert sender.flush(30) == 0
    live.settle()
    assert {case_id: [each["seq"] for each in predictions(live, case_id, 4)] for case_id in cases} == {
        case_id: [1, 2, 3, 4] for case_id in cases
    }
    assert any(("casecast", b"forward") in (record.headers() or ()) for record in live.records("events"))


def test_a_forward_that_is_sent_again_is_dropped(live):
    for partition in range(3):
        produce(live, event("forwarded"), partition=partition)
    predictions(live, "forwarded", 3)
    forwards = [record for record in live.records("events") if record.key() == b"forwarded"]
    assert len(forwards) == 2
    for record in forwards:
        produce(live, record.value(), partition=record.partition(), headers=record.headers())
    live.send(event("forwarded", "Check invoice"))
    assert predictions(live, "forwarded", 4)[3]["activity"] == "Check invoice"


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_compressed_batches(live, codec):
    produce(live, *[event(codec)] * 30, key=codec, settings={"compression.type": codec, "linger.ms": 100})
    assert [each["seq"] for each in predictions(live, codec, 30)] == list(range(1, 31))


def test_only_committed_transactions_count(live):
    producer = live.producer(**{"transactional.id": live.name})
    producer.init_transactions(30)
    for activity, end in [("Aborted", producer.abort_transaction), ("Kept", producer.commit_transaction)] * 2:
        producer.begin_transaction()
        producer.produce(live.topic("events"), json.dumps(event("transactional", activity)), "transactional")
        producer.flush(30)
        end(30)
    live.settle()
    assert [each["activity"] for each in predictions(live, "transactional", 2)] == ["Kept", "Kept"]


def test_resent_and_late_events(live):
    first, late = event("untidy", event_id="a"), event("untidy", "Late", _NOW - 600, event_id="b")
    live.send(first, first, late, first, late, event("untidy", "Last"))
    found = predictions(live, "untidy", 3)
    assert [(each["seq"], each["activity"]) for each in found] == [
        (1, "Receive invoice"),
        (2, "Late"),
        (3, "Last"),
    ]
    assert len({each["as_of"] for each in found}) == 1


def test_numbers_for_text_and_text_for_numbers(live):
    live.send(event(1042, 7, str(_NOW), attributes={"department": 12, "amount": "120.5"}), event("1042"))
    assert [each["activity"] for each in predictions(live, "1042", 2)] == ["7", "Receive invoice"]


def test_case_ids_that_are_the_stores_own_words(live):
    cases = ["checkpoint", "version", "offset", "clock", "cases", "due", "on_track:(other)", "*", "é\x00{0}"]
    live.send(*map(event, cases * 2))
    live.settle()
    seen = [
        (each["case_id"], each["seq"]) for each in live.messages("predictions") if each["case_id"] in cases
    ]
    assert sorted(seen) == sorted((case_id, seq) for case_id in cases for seq in (1, 2))


def test_foreign_headers_are_ignored(live):
    live.send(event("traced"), headers={"traceparent": "00-4bf9", "empty": None})
    live.send(event("traced"), headers=[(b"\xff\xfe", b"a name that is not UTF-8")])
    assert len(predictions(live, "traced", 2)) == 2


def test_bad_records_are_dead_lettered_and_their_neighbours_processed(live):
    good = json.dumps(event("neighbour")).encode()
    bad = [
        ("empty", None),
        ("not_json", b"\xff{"),
        ("not_json", good[:-1] + b', "attributes": {"amount": NaN}}'),
        ("missing_field", b'{"case_id": "neighbour"}'),
        ("bad_time", json.dumps(event("neighbour", timestamp="soon")).encode()),
        ("future_time", json.dumps(event("neighbour", timestamp="2099-01-01T00:00:00Z")).encode()),
        ("bad_lifecycle", json.dumps(event("neighbour", lifecycle="nearly")).encode()),
        ("too_deep", b"[" * 10_000),
        ("too_large", Random(0).randbytes(MAX_RECORD_BYTES + 1)),
    ]
    produce(live, *[each for _, value in bad for each in (value, good)], key="neighbour")
    assert predictions(live, "neighbour", len(bad))[-1]["seq"] == len(bad)
    sources = {(record.partition(), record.offset()): record.value() for record in live.records("events")}
    letters = [record for record in live.records("dead-letters") if record.key() == b"neighbour"]
    assert [(dict(letter.headers())["reason"].decode(), letter.value()) for letter in letters] == bad
    for letter in letters:
        facts = dict(letter.headers())
        assert facts["topic"].decode() == live.topic("events")
        assert sources[int(facts["partition"]), int(facts["offset"])] == letter.value()


def test_a_record_too_large_for_the_dead_letters_is_cut(live):
    settings = {"compression.type": "zstd", "message.max.bytes": 10_000_000}
    produce(live, b"x" * 5_000_000, event("huge"), key="huge", settings=settings)
    predictions(live, "huge", 1)
    [letter] = [record for record in live.records("dead-letters") if record.key() == b"huge"]
    assert dict(letter.headers()).items() >= {"reason": b"too_large", "truncated": b"true"}.items()


def test_a_tick_from_the_future_does_not_move_the_clock(live):
    tick = {"tick": "2099-01-01T00:00:00Z", "clock": "live"}
    live.send(event("calm"))
    home = {"settings": {"partitioner": "murmur2_random"}, "key": "calm"}
    produce(live, tick, b"{}", headers={"casecast": "tick"}, **home)
    live.send(event("calm"))
    assert predictions(live, "calm", 2)[1]["seq"] == 2
    letters = [record for record in live.records("dead-letters") if record.key() == b"calm"]
    assert [dict(letter.headers())["reason"] for letter in letters] == [b"future_time", b"bad_field"]


def test_a_silent_case_breaches_by_the_wall_clock(live):
    live.send(event("silent", timestamp=time.time() - 7 * 86_400 + 2))
    until(
        lambda: (
            ("silent", "breached") in [(each["case_id"], each["status"]) for each in live.messages("alerts")]
        ),
        9,
    )


def test_a_replay_to_live_workers_is_refused(live, invoices):
    assert "live clock" in live.run("replay", invoices, status=2).stderr
    assert not any(b"INV-" in (record.key() or b"") for record in live.records("events"))
