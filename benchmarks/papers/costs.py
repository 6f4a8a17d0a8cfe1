"""What training `aets`, serving it and `casecast evaluate` cost."""

import os
import subprocess
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.papers.results import Run, public_files, public_log, table
from benchmarks.rig.workers import CASECAST
from stream_app.forecast.model import Model
from stream_app.forecast.moments import Moments
from stream_app.logs.event_log import EventLog
from stream_app.process.process_file import amended
from stream_app.replay.embedded import replay_steps
from stream_app.training.train import train

_ROUNDS = 5


def training(run: Run) -> str:
    with TemporaryDirectory() as folder:
        options = ("--predictor", "aets", "--out", folder)
        return _commands(run, "train", options, ["hospital_billing.csv.gz", "bpic2015_2.xes.gz"])


def evaluating(run: Run) -> str:
    with TemporaryDirectory() as folder:
        files = ["helpdesk_tax.csv", "servicenow_incidents_uci.csv.gz", "road_traffic_fines.xes.gz"]
        return _commands(run, "evaluate", ("--report", str(Path(folder) / "report.html")), files)


def serving(run: Run) -> str:
    """Kafka and Redis cost the same for both, so they are left out."""
    rows = []
    for file in ("helpdesk_full.csv.gz", "bpic2012.xes.gz", "bpic2015_2.xes.gz"):
        costs, cells = run.kept(f"serving: {file}", partial(_serving, file)), []
        for part in ("forecast", "engine"):
            aets, boosted = costs["aets"][part], costs["boosted"][part]
            cells += [f"{aets:.2f}", f"{boosted:.2f}", f"{aets / boosted:.2f}"]
        rows.append([f"`{file}`", *cells])
    headings = (f"{part}: `aets`, `boosted`, Ratio".split(", ") for part in ("Forecast", "Whole replay"))
    return table(["CPU µs a prediction", *(heading for three in headings for heading in three)], rows)


def _serving(file: str) -> dict:
    """The best of several rounds, in which the two take turns."""
    log, process = public_log(file)
    earlier, later = log.split(0.8)
    models = {name: train(earlier, amended(process, outcome=None), name) for name in ("aets", "boosted")}
    rounds = [{name: _replayed(model, later) for name, model in models.items()} for _ in range(_ROUNDS)]
    return {
        name: {part: min(each[name][part] for each in rounds) for part in ("forecast", "engine")}
        for name in models
    }


def _replayed(model: Model, log: EventLog) -> dict[str, float]:
    started = time.process_time()
    batches = [step.moments for step in replay_steps(log, model)]
    replayed = time.process_time()
    for moments in batches:
        model.forecast(Moments(moments.rows, moments.vocabulary))  # afresh, with nothing derived yet
    each = 1e6 / sum(map(len, batches))
    return {"engine": (replayed - started) * each, "forecast": (time.process_time() - replayed) * each}


def _commands(run: Run, command: str, options: tuple[str, ...], files: list[str]) -> str:
    rows = []
    for file in files:
        log, process = public_files(file)
        cost = run.kept(f"{command}: {file}", partial(_cost, command, log, "--process", process, *options))
        rows.append([f"`{file}`", *(f"{cost[measure]:,.0f}" for measure in ("cpu", "wall", "megabytes"))])
    return table([f"`casecast {command}`", "CPU s", "Wall s", "Peak MB"], rows)


def _cost(*arguments: str | Path) -> dict:
    started = time.monotonic()
    with subprocess.Popen([*CASECAST, *arguments], stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"casecast {arguments[0]} failed")
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - started
    return {"cpu": cpu, "wall": wall, "megabytes": usage.ru_maxrss / 1024}
