"""Measure the default model on the public logs, and write the tables in docs/accuracy.md."""

import json
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from benchmarks.accuracy import costs, tables
from benchmarks.accuracy.logs import LOGS
from benchmarks.accuracy.measure import measure
from benchmarks.rig.pages import fill

_RESULTS = Path(__file__).with_name("results.json")
_PROTOCOLS = ("holdout", "strict", "earlier")
_JOBS = {
    **{(protocol, log.title): partial(measure, log, protocol) for protocol in _PROTOCOLS for log in LOGS},
    **{("costs", title): job for title, job in costs.JOBS.items()},
}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("--part", action="append", choices=[*_PROTOCOLS, "costs"], help="default: all")
    parser.add_argument("--resume", action="store_true", help="finish an interrupted run")
    arguments = parser.parse_args()
    results = json.loads(_RESULTS.read_text())
    parts = arguments.part or [*_PROTOCOLS, "costs"]
    if not arguments.resume:
        results |= {part: {} for part in parts}
    for (part, title), job in _JOBS.items():
        if part in parts and title not in results.setdefault(part, {}):
            figures = json.loads(json.dumps(job()), parse_float=lambda text: float(f"{float(text):.5g}"))
            print(part, title, json.dumps(figures), file=sys.stderr, flush=True)
            results[part][title] = figures
            _RESULTS.write_text(json.dumps(results, indent=1) + "\n")
    for name, write in tables.WRITERS.items():
        fill("accuracy.md", f"accuracy: {name}", write(results))
    print(tables.WRITERS["targets"](results))


if __name__ == "__main__":
    main()
