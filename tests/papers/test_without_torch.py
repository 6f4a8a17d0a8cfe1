"""The command, in an interpreter that cannot import torch."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.rig.deployment import Deployment
from stream_app.forecast.aets.network import Aets
from stream_app.logs.sample import sample_log
from stream_app.replay.embedded import replay_steps
from stream_app.streaming.kafka_connection import KafkaConnection
from stream_app.streaming.replay_sender import send_replay
from tests.papers.logs import invoices

MODELS = Path(__file__).parents[2] / "models"
_SCRIPT = """
import sys

class NoTorch:
    def find_spec(name, path, target=None):
        if name == "torch":
            raise ModuleNotFoundError("No module named 'torch'", name=name)

sys.meta_path.insert(0, NoTorch)
from stream_app.cli.main import main
main()
"""
WITHOUT_TORCH = (sys.executable, "-c", _SCRIPT)


def test_a_worker_serves_the_shipped_bundle(broker, redis_url, tmp_path):
    log = invoices(40, seed=1)
    with Deployment(broker, redis_url, MODELS / "sample-aets", tmp_path, partitions=1) as deployment:
        model = deployment.model
        deployment.start_worker("--clock", "replay", program=WITHOUT_TORCH)
        send_replay(log, model.process, KafkaConnection(broker))
        deployment.catch_up(seconds=120)
        served = [json.loads(record.value()) for record in deployment.records("predictions", 0)]
    embedded = [json.loads(value) for step in replay_steps(log, model) for value in step.predictions.values]
    assert isinstance(model.time.predictor, Aets)
    assert len(embedded) > log.events.height
    assert {each["id"]: each for each in served} == {each["id"]: each for each in embedded}


def test_training_names_the_extra(tmp_path):
    sample_log(40).write_csv(log := tmp_path / "invoices.csv")
    options = ["--process", MODELS / "sample.toml", "--predictor", "aets", "--out", tmp_path / "model"]
    result = subprocess.run([*WITHOUT_TORCH, "train", log, *options], capture_output=True, text=True)
    assert result.returncode == 2
    assert "casecast[aets]" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
