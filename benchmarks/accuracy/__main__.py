"""Measure the default model on the public logs, and write the tables in docs/accuracy.md."""

import json
import re
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from benchmarks.accuracy import costs, tables
from benchmarks.accuracy.logs import LOGS
from benchmarks.accuracy.measure import measure

_RESULTS = Path(__file__).with_name("results.json")
_PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"
_BLOCK = re.compile(r"(<!-- accuracy: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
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
    write = tables.WRITERS
    _PAGE.write_text(
        _BLOCK.sub(lambda found: found[1] + write[found[2]](results) + found[3], _PAGE.read_text())
    )
    print(write["targets"](results))


if __name__ == "__main__":
    main()
