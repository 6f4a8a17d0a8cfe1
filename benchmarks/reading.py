"""How fast `casecast inspect` reads XES beside pm4py, and how it grows with a CSV file.

    python -m benchmarks.reading --pm4py-python /path/to/another/venv/bin/python

pm4py is under the AGPL and is no dependency, so it runs from an environment of its own. Without one, the
comparison is left out. Every figure is the CPU time or the peak memory of a whole child process.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from stream_app.logs.sample import sample_log

_PAGE = Path(__file__).parent.parent / "docs" / "logs.md"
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


def beside_pm4py(log: Path, python: str, rounds: int) -> Iterator[str]:
    """In turns, so that a busy machine slows both. pm4py is not charged for its start-up; Casecast is."""
    pairs = [(inspected(log), measured([python, "-c", _PM4PY, str(log)])) for _ in range(rounds)]
    ours, theirs = pairs[0]
    if ours.result["events"] != theirs.result["events"]:
        raise SystemExit(f"read {ours.result['events']} events, but pm4py {theirs.result['events']}")
    our_seconds = median(run.seconds for run, _ in pairs)
    their_seconds = median(run.result["seconds"] for _, run in pairs)
    yield f"| Fines, XES, {ours.result['events']:,} events | CPU seconds | Peak MB | Times as fast |"
    yield "|---|---|---|---|"
    for name, seconds, run in [
        (f"pm4py {theirs.result['version']}, `read_xes`", their_seconds, theirs),
        ("`casecast inspect`", our_seconds, ours),
    ]:
        yield f"| {name} | {seconds:.1f} | {run.megabytes:,.0f} | {their_seconds / seconds:.1f} |"


def write_csv(path: Path, events: int) -> None:
    """Copies of the simulated log, 11 columns wide, each with its own case ids and times."""
    sample = sample_log()
    with path.open("wb") as file:
        for copy, written in enumerate(range(0, events, sample.height)):
            shift = pl.duration(hours=7 * copy, seconds=copy)
            rows = sample.head(events - written)
            rows = rows.with_columns(pl.col("invoice") + f"-{copy}", pl.col("timestamp") + shift)
            rows.write_csv(file, include_header=not copy, datetime_format="%Y-%m-%d %H:%M:%S")


def growth(sizes: list[int]) -> Iterator[str]:
    yield "| Simulated CSV, events | File MB | CPU seconds | µs per event | Peak MB |"
    yield "|---|---|---|---|---|"
    with TemporaryDirectory() as folder:
        log = Path(folder, "invoices.csv")
        for events in sizes:
            write_csv(log, events)
            run = inspected(log)
            yield (
                f"| {run.result['events']:,} | {log.stat().st_size / 1e6:,.0f} | {run.seconds:.1f} "
                f"| {1e6 * run.seconds / events:.1f} | {run.megabytes:,.0f} |"
            )


def publish(rows: Iterator[str], write: bool) -> None:
    """In the manual, the table replaces the one whose first heading starts with the same word."""
    print(table := "\n".join(rows), end="\n\n", flush=True)
    if write:
        old_table = re.compile(rf"^\| {table.split()[1]} .*(\n\|.*)*", re.MULTILINE)
        _PAGE.write_text(old_table.sub(table, _PAGE.read_text(encoding="utf-8")), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pm4py-python", help="the Python of an environment with pm4py")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--events", type=int, nargs="*", default=[1_250_000, 2_500_000, 5_000_000])
    parser.add_argument("--write", action="store_true", help="put the tables into docs/logs.md")
    arguments = parser.parse_args()
    if arguments.pm4py_python:
        fines = Path(os.environ.get("CASECAST_DATA", "../shared"), "logs", "road_traffic_fines.xes.gz")
        publish(beside_pm4py(fines, arguments.pm4py_python, arguments.rounds), arguments.write)
    if arguments.events:
        publish(growth(arguments.events), arguments.write)


if __name__ == "__main__":
    main()
