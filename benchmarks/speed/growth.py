"""How the commands' costs grow: the smallest public log, the largest, and ten times the largest."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.rig.waiting import until
from benchmarks.speed.commands import as_csv, timed
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import LOGS, Source

_LARGEST = Source("Road fines", "road_traffic_fines.xes.gz")


def growth(servers: Servers) -> dict[str, Any]:
    described = "--process", _LARGEST.process_file
    return {
        "BPIC 2013 open problems, 2,351 events": _costs(servers, LOGS / "bpic2013_open_problems.xes.gz"),
        "Road fines, 561,470 events": _costs(servers, as_csv(_LARGEST, 1), *described),
        "Road fines ten times": _costs(servers, as_csv(_LARGEST, 10), *described),
    }


def _costs(servers: Servers, log: Path, *process: object) -> dict[str, dict[str, float]]:
    with TemporaryDirectory(dir=servers.folder) as bundle:
        return {
            "init": timed("init", log),
            "inspect": timed("inspect", log, *process),
            "train": timed("train", log, *process, "--out", bundle),
            "evaluate": timed("evaluate", log, *process),
            "worker": _start_up(servers, Path(bundle)),
        }


def _start_up(servers: Servers, bundle: Path) -> dict[str, float]:
    with servers.deployment(bundle) as deployment:
        started, worker = time.monotonic(), deployment.start_worker()
        until(worker.is_ready, "the worker")
        used = worker.usage
        return {
            "wall": time.monotonic() - started,
            "cpu": used.cpu_seconds,
            "megabytes": used.peak_bytes / 1e6,
        }
