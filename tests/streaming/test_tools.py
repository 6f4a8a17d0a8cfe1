"""backfill, forget, resend, tail, and the replay to Kafka."""

import json
import os
import pty
import signal
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl

from benchmarks.rig.children import Streams
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_process
from stream_app.process.process_file import amended
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.replay_sender import send_replay
from tests.streaming.stack import by_id, until

_HEADER = ",".join(["invoice", "activity", "lifecycle", "timestamp", *sample_process().carried])


def _export(path, *rows):
    """Each row is a case, an activity and how many days ago it was."""
    now = datetime.now(UTC)
    lines = [
        f"{case},{what},complete,{now - timedelta(days):%FT%TZ},IT,,,,,10,1" for case, what, days in rows
    ]
    path.write_text("\n".join([_HEADER, *lines]))
    return path


def test_backfill_scores_each_open_case_once_and_forget_erases_one_for_good(stack, tmp_path):
    export = _export(
        tmp_path / "export.csv",
        *[(case, "Receive invoice", days) for case, days in [("overdue", 20), ("paid", 9), ("fresh", 0.5)]],
        *[("overdue", "Check invoice", 19), ("overdue", "Query supplier", 12), ("paid", "Pay invoice", 8)],
    )
    assert "Sent 2 open cases of 3" in stack.run("backfill", export, "--partitions", 2).stdout
    worker = stack.worker().ready()
    stack.run("backfill", export)
    stack.settle()
    predictions = stack.messages("predictions")
    assert sorted((each["case_id"], each["seq"]) for each in predictions) == [("fresh", 1), ("overdue", 3)]
    assert all(time.time() - datetime.fromisoformat(each["as_of"]).timestamp() < 600 for each in predictions)
    alerts = stack.messages("alerts")
    assert ("overdue", "sla", "breached") in [
        (each["case_id"], each["type"], each["status"]) for each in alerts
    ]
    assert set(Counter((each["case_id"], each["type"]) for each in alerts).values()) == {1}

    assert "expected 1 to 512 characters" in stack.run("forget", "fresh", "", status=2).stderr
    stack.run("forget", "overdue")
    stack.settle()
    worker.stop()
    remembered = stack.stored()
    assert b"fresh" in repr(remembered).encode() and b"overdue" not in repr(remembered).encode()
    stack.run("rebuild")
    assert stack.stored() == remembered


def test_backfill_needs_end_activities(stack, bundle_for, invoices):
    stack.model = bundle_for(amended(sample_process(), cases={"end_activities": []}))
    assert "end_activities" in stack.run("backfill", invoices, status=2).stderr


def test_dead_letters_are_corrected_and_sent_again(stack, tmp_path):
    stack.worker("--partitions", "2").ready()
    good = {"case_id": "A\x1b[2J", "activity": "Receive invoice", "timestamp": time.time()}
    stack.send(good, good | {"timestamp": "TODAY", "activity": "Check invoice"})
    stack.settle()
    letters = stack.run("tail", "dead-letters", "--from-start", "--no-follow").stdout
    assert json.loads(letters).items() >= {"reason": "bad_time", "key": good["case_id"]}.items()

    corrected = letters.replace("TODAY", f"{datetime.now(UTC):%FT%TZ}")
    refusal = stack.run("resend", "-", stdin=corrected + letters, status=2).stderr
    assert "line 2: timestamp" in refusal and "Nothing was sent" in refusal
    stack.run("resend", "-", stdin=corrected * 2)
    stack.settle()
    assert [each["activity"] for each in stack.messages("predictions")] == [
        "Receive invoice",
        "Check invoice",
    ]

    screen, terminal = pty.openpty()
    tail = stack.spawn("tail", "predictions", streams=Streams(Path(os.ttyname(terminal)), tmp_path / "err"))
    try:
        stack.send(good | {"activity": "Pay invoice"})
        shown = bytearray()
        until(lambda: shown.extend(os.read(screen, 4096)) or b"Pay invoice" in shown)
        tail.send_signal(signal.SIGINT)
        assert tail.wait(30) == 130
    finally:
        tail.kill()
    assert (tmp_path / "err").read_text().count("\n") == 1
    assert b"Remaining" in shown and b"closed" in shown
    assert rb"A\x1b[2J" in shown and b"\x1b[2J" not in shown


def test_tools_name_a_missing_topic(stack):
    assert f"no topic {stack.topic('alerts')}" in stack.run("tail", "alerts", status=1).stderr


def test_a_paced_replay_takes_its_time_and_never_ticks_ahead_of_an_event(stack, invoices):
    process = amended(sample_process(), name=stack.name)
    log = read_log(invoices, process)
    seconds = log.events.select(pl.col("timestamp").max() - pl.col("timestamp").min()).item() / 1000
    send_replay(log, process, KafkaConnection(stack.broker), speed=seconds / 2.5, partitions=2)
    records = stack.records("events")
    arrivals = [record.timestamp()[1] for record in records]
    assert max(arrivals) - min(arrivals) > 2_000
    for partition in range(2):
        values = [json.loads(record.value()) for record in records if record.partition() == partition]
        times = [datetime.fromisoformat(value.get("tick") or value["timestamp"]) for value in values]
        assert times == sorted(times)
        assert "tick" in values[0] and "tick" in values[-1]
    assert sum(not record.headers() for record in records) == log.events.height


def test_an_interrupted_replay_goes_on_only_when_asked(stack, invoices, tmp_path):
    process = amended(sample_process(), name=stack.name)
    log = read_log(invoices, process)
    send_replay(log.before(log.events["timestamp"][1_000]), process, KafkaConnection(stack.broker))
    stack.worker("--clock", "replay")
    assert "expected an empty topic" in stack.run("replay", invoices, status=2).stderr
    stack.run("replay", invoices, "--resume")
    stack.settle()
    assert by_id(stack.messages("predictions")) == stack.embedded(invoices)["predictions"]
