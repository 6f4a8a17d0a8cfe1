"""Changing the model under open cases."""

import json
import shutil
from collections import defaultdict

import pytest

from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_process
from stream_app.process.process_file import amended
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.replay_sender import send_replay

_REPLAY = ("--clock", "replay")


def test_rolling_forwards_and_back_keeps_every_case_and_repeats_no_alert(stack, bundle, bundle_for, invoices):
    process = amended(sample_process(), name=stack.name)
    other = amended(process, states={"abstraction": "set", "horizon": 2}, attributes={"numeric": ["amount"]})
    log = read_log(invoices, process)
    workers = [stack.worker(*_REPLAY).ready()]
    for third, stack.model in enumerate([bundle_for(other), bundle, None], 1):
        so_far = log.before(log.events["timestamp"][third * (log.events.height - 1) // 3] + 1)
        send_replay(so_far, process, KafkaConnection(stack.broker), resume=True)
        stack.settle()
        if stack.model:
            workers.append(stack.worker(*_REPLAY).ready())
            workers[-2].stop()

    predictions = stack.messages("predictions")
    assert len({each["model"] for each in predictions}) == 2
    stack.model = bundle
    assert sorted(each["id"] for each in predictions) == sorted(stack.embedded(invoices)["predictions"])
    statuses, alerts = defaultdict(lambda: "resolved"), stack.messages("alerts")
    assert len({alert["id"] for alert in alerts}) == len(alerts) > 50
    for alert in alerts:
        assert statuses[alert["case_id"], alert["type"]] != alert["status"]
        statuses[alert["case_id"], alert["type"]] = alert["status"]


def test_a_bundle_that_changes_the_sla_asks_for_a_rebuild(stack, bundle_for):
    worker = stack.worker(*_REPLAY, "--partitions", "1").ready()
    event = {"case_id": "A", "activity": "Receive invoice", "timestamp": "2024-03-01T00:00:00Z"}
    stack.send(event)
    stack.settle()
    stack.model = bundle_for(amended(sample_process(), sla={"within": "3d"}))
    assert "this bundle changes sla" in stack.worker(*_REPLAY).refusal()
    assert worker.output.count("Assigned") == 1
    worker.stop()
    stack.run("rebuild")
    stack.worker(*_REPLAY)
    stack.send(event)
    stack.settle()
    found = [(each["seq"], each["deadline"]) for each in stack.messages("predictions")]
    assert found == [(1, "2024-03-08T00:00:00Z"), (2, "2024-03-04T00:00:00Z")]


def _damage(folder):
    largest = max(folder.iterdir(), key=lambda path: (path.name != "manifest.json", path.stat().st_size))
    largest.write_bytes(largest.read_bytes()[:-10])


def _from_the_future(folder):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"casecast_bundle": 999}))


@pytest.mark.parametrize("spoil", [_damage, _from_the_future])
def test_an_unusable_bundle_is_refused_before_kafka_is_touched(stack, tmp_path, spoil):
    stack.model = shutil.copytree(stack.model, tmp_path / "spoilt")
    spoil(stack.model)
    assert str(stack.model) in stack.run("worker", status=2).stderr
    assert stack.topic("events") not in stack.admin.list_topics(timeout=10).topics
