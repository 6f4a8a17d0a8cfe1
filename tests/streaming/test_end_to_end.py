"""A real log through Kafka, workers and Redis, against the embedded replay."""

import json
import subprocess
from pathlib import Path

import numpy as np
import polars as pl

from stream_app.forecast.bundle import load_bundle, save_bundle
from stream_app.logs.read import read_log
from stream_app.process.process_file import read_process
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.replay_sender import send_replay
from stream_app.training.train import train
from tests.streaming.stack import INSTALLED, until


def test_two_workers_and_a_kill_give_the_embedded_replay_of_bpic2012(stack, data, program, tmp_path):
    kcat = program("kcat")
    process = read_process(Path(__file__).parents[2] / "models" / "bpic2012.toml")
    log = read_log(path := data / "logs" / "bpic2012.xes.gz", process)
    assert log.events.height == 262_200
    earlier, later = log.split(0.8)
    stack.model = tmp_path / "boosted"
    save_bundle(train(earlier, process, "boosted"), stack.model)
    model = load_bundle(stack.model).renamed(stack.name)

    survivor, victim = stack.worker("--clock", "replay"), stack.worker("--clock", "replay")
    until(lambda: all(worker.ready().partitions == 3 for worker in (survivor, victim)))
    send_replay(log, model.process, KafkaConnection(stack.broker))
    until(lambda: all(stack.ends("predictions")))
    victim.process.kill()
    published_at_the_kill = stack.ends("predictions")

    stack.run("replay", path, "--out", tmp_path / "embedded")
    stack.settle()
    survivor.stop()
    assert sum(map(int.__lt__, published_at_the_kill, stack.ends("predictions"))) > 3

    tables = {}
    for role in ("predictions", "alerts"):
        values = (tmp_path / "embedded" / f"{role}.jsonl").read_bytes().splitlines()
        read = [kcat, "-C", "-e", "-q", "-b", stack.broker, "-t", stack.topic(role)]
        published = set(subprocess.run(read, capture_output=True, check=True).stdout.splitlines())
        assert sorted(published.symmetric_difference(values))[:4] == []
        tables[role] = pl.read_ndjson(b"\n".join(values), infer_schema_length=20_000)
        assert tables[role]["id"].is_unique().all()
    assert not any(stack.ends("dead-letters"))
    assert set(tables["predictions"]["trigger"]) == {"event", "timer"}
    assert set(tables["alerts"]["status"]) == {"at_risk", "breached", "resolved"}

    scored = _with_truth(tables["predictions"])
    median = scored.filter(pl.col("case_id").is_in(earlier.case_ids().implode()))["truth"].median()
    unseen = scored.filter(pl.col("case_id").is_in(later.case_ids().implode()))
    assert np.abs(unseen["p50"] - unseen["truth"]).mean() < np.abs(median - unseen["truth"]).mean()


def _with_truth(predictions):
    truth = pl.col("elapsed_seconds").max().over("case_id") - pl.col("elapsed_seconds")
    events = predictions.filter(trigger="event").with_columns(truth=truth)
    return events.filter(closed=False).unnest("remaining_seconds")


def test_kcat_produces_events_and_reads_predictions(stack, program):
    case_id, stack.program = "INV-1", INSTALLED
    kcat = [program("kcat"), "-q", "-b", stack.broker]
    stack.worker().ready()
    event = {"case_id": case_id, "activity": "Receive invoice", "timestamp": "2024-03-01T10:30:00+01:00"}
    subprocess.run([*kcat, "-P", "-t", stack.topic("events")], input=json.dumps(event), text=True, check=True)
    read = [*kcat, "-C", "-c", "1", "-K", " ", "-t", stack.topic("predictions")]
    key, value = subprocess.run(read, capture_output=True, text=True, check=True, timeout=60).stdout.split(
        " ", 1
    )
    assert key == case_id
    assert (
        json.loads(value).items() >= {"case_id": case_id, "seq": 1, "as_of": "2024-03-01T09:30:00Z"}.items()
    )
