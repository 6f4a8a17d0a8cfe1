"""How fast `casecast inspect` reads XES beside pm4py, and how it grows with a CSV file.

    python -m benchmarks.reading --pm4py-python /path/to/another/venv/bin/python

pm4py is under the AGPL and is no dependency, so it runs from an environment of its own. Without one, the
comparison is left out. Every figure is the CPU time or the peak memory of a whole child process.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from stream_app.logs.sample import sample_log

_CASECAST = [sys.executable, "-c", "from stream_app.cli.main import main; main()"]
_PM4PY = """
import json, sys, time, pm4py
started = time.process_time()
events = len(pm4py.read_xes(sys.argv[1], show_progress_bar=False))
print(json.dumps({"events": events, "seconds": time.process_time() - started, "version": pm4py.__version__}))
"""


class Run(NamedTuple):
    result: dict
    seconds: float
    megabytes: float


def measured(command: list[str]) -> Run:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed on {command[-1]}")
    result = json.loads(output[output.index("{") :])
    return Run(result, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def inspected(log: Path) -> Run:
    return measured([*_CASECAST, "inspect", "--json", str(log)])


def compare_with_pm4py(log: Path, python: str, rounds: int) -> None:
    """In turns, so that a busy machine slows both. pm4py is not charged for its start-up; Casecast is."""
    for _ in range(rounds):
        ours, theirs = inspected(log), measured([python, "-c", _PM4PY, str(log)])
        if ours.result["events"] != theirs.result["events"]:
            raise SystemExit(f"read {ours.result['events']} events, but pm4py {theirs.result['events']}")
        print(
            f"{log.name}: inspect {ours.seconds:.1f} s, {ours.megabytes:,.0f} MB; "
            f"pm4py {theirs.result['version']} read_xes {theirs.result['seconds']:.1f} s, "
            f"{theirs.megabytes:,.0f} MB; {theirs.result['seconds'] / ours.seconds:.1f} times as fast"
        )


def write_csv(path: Path, events: int) -> None:
    """Copies of the simulated log, 11 columns wide, each with its own case ids and times."""
    sample = sample_log()
    with path.open("wb") as file:
        for copy, written in enumerate(range(0, events, sample.height)):
            shift = pl.duration(hours=7 * copy, seconds=copy)
            rows = sample.head(events - written)
            rows = rows.with_columns(pl.col("invoice") + f"-{copy}", pl.col("timestamp") + shift)
            rows.write_csv(file, include_header=not copy, datetime_format="%Y-%m-%d %H:%M:%S")


def measure_growth(sizes: list[int]) -> None:
    with TemporaryDirectory() as folder:
        log = Path(folder, "invoices.csv")
        for events in sizes:
            write_csv(log, events)
            run = inspected(log)
            print(
                f"{run.result['events']:>10,} events, {log.stat().st_size / 1e6:,.0f} MB of CSV: "
                f"{run.seconds:.1f} s, {1e6 * run.seconds / events:.1f} µs an event, {run.megabytes:,.0f} MB"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pm4py-python", help="the Python of an environment with pm4py")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--events", type=int, nargs="*", default=[1_250_000, 2_500_000, 5_000_000])
    arguments = parser.parse_args()
    if arguments.pm4py_python:
        fines = Path(os.environ.get("CASECAST_DATA", "../shared"), "logs", "road_traffic_fines.xes.gz")
        compare_with_pm4py(fines, arguments.pm4py_python, arguments.rounds)
    measure_growth(arguments.events)


if __name__ == "__main__":
    main()
