"""The ways to predictions that need no worker: replays, the Python interface and the demo."""

import time
from math import ceil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import msgspec

from benchmarks.speed.commands import as_csv, timed
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import SOURCES, Source
from stream_app import api
from stream_app.replay.encoding import event_values

_FED = 5_000


def replays(servers: Servers, source: Source, at_least: int) -> dict[str, Any]:
    """`casecast replay` of a CSV file that repeats the log: to files, and to Kafka."""
    events = source.log().events.height
    copies, bundle = ceil(at_least / events), source.bundle()
    replay = "replay", as_csv(source, copies), "--model", bundle
    with TemporaryDirectory(dir=servers.folder) as out:
        to_files = timed(*replay, "--out", out)
        with Path(out, "predictions.jsonl").open("rb") as lines:
            predictions = sum(1 for _ in lines)
    with servers.deployment(bundle) as deployment:
        to_kafka = timed(*replay, "--broker", servers.broker, "--name", deployment.name)
    return {"events": events * copies, "predictions": predictions, "files": to_files, "kafka": to_kafka}


def one_event() -> dict[str, float]:
    """The median microseconds of `Monitor.feed` with one event as a dict, for each log."""
    found = {}
    for name, source in SOURCES.items():
        model = api.load(source.bundle())
        monitor, spent = api.Monitor(model), []
        for event in map(msgspec.json.decode, event_values(source.log().events.head(_FED), model.process)):
            started = time.perf_counter()
            monitor.feed(event)
            spent.append(time.perf_counter() - started)
        found[name] = median(spent) * 1e6
    return found


def demo() -> dict[str, Any]:
    """Installing with `make` has compiled the engine by then."""
    return timed("demo")
