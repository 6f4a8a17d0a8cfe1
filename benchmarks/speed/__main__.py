"""Measure, keep the figures in results.json, and write the tables of docs/performance.md and sizing.md."""

import gc
import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.speed.growth import growth
from benchmarks.speed.interfaces import demo, one_event, replays
from benchmarks.speed.latency import latency
from benchmarks.speed.report import keep, write_docs
from benchmarks.speed.servers import Servers, started_servers
from benchmarks.speed.silence import silence
from benchmarks.speed.throughput import compare
from benchmarks.speed.workloads import MILLION, SOURCES, beginning, crowd, repeated

_BATCHED = ["casecast", "bytewax", "quix", "pass-through"]
_PER_EVENT = ["bytewax-keyed", "quix-keyed", "faust"]
_PREFIX = 10_000

Part = Callable[[Servers, Namespace], dict[str, Any]]


def _log(name: str, servers: Servers, options: Namespace) -> dict[str, Any]:
    source = SOURCES[name]
    return compare(servers, source.bundle(fresh=True), repeated(source, MILLION), _BATCHED, options.rounds)


def _million_open(servers: Servers, options: Namespace) -> dict[str, Any]:
    source = SOURCES["bpic2012"]
    log = crowd(source, MILLION, MILLION)
    return compare(servers, source.bundle(fresh=True), log, _BATCHED, options.rounds, warm_up=MILLION)


def _per_event(servers: Servers, options: Namespace) -> dict[str, Any]:
    source = SOURCES["bpic2012"]
    log = beginning(repeated(source, MILLION), _PREFIX)
    return compare(servers, source.bundle(fresh=True), log, _PER_EVENT, options.rounds)


def _predictors(servers: Servers, options: Namespace) -> dict[str, Any]:
    source = SOURCES["bpic2012"]
    bundles = {name: source.bundle(fresh=True, predictor=name) for name in ("boosted", "aets")}
    log = repeated(source, MILLION // 2)
    return {name: compare(servers, each, log, ["casecast"], options.rounds) for name, each in bundles.items()}


PARTS: dict[str, Part] = {
    **{name: partial(_log, name) for name in SOURCES},
    "million-open": _million_open,
    "per-event": _per_event,
    "predictors": _predictors,
    "latency": lambda servers, _: latency(servers),
    "silence": lambda servers, _: silence(servers),
    "replay": lambda servers, _: {name: replays(servers, source) for name, source in SOURCES.items()},
    "python": lambda *_: one_event(),
    "demo": lambda *_: demo(),
    "growth": lambda servers, _: growth(servers),
}


def _is_machine_busy() -> bool:
    def idle_seconds() -> float:
        return float(Path("/proc/uptime").read_text().split()[1])

    before = idle_seconds()
    time.sleep(1)
    return idle_seconds() - before < os.cpu_count() - 0.3


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all")
    parser.add_argument("--rounds", type=int, default=3, help="how often each contender runs")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is named {unknown.pop()}")
    gc.set_threshold(50_000, 20, 100)  # as in the worker, for the engine's run in this process
    busy = _is_machine_busy()
    with started_servers(None) as servers:
        for name in options.parts or PARTS:
            print(f"Measuring {name}", file=sys.stderr)
            keep(name, PARTS[name](servers, options), busy)
    print(write_docs())
    print("All the tables are in docs/performance.md and docs/sizing.md")


if __name__ == "__main__":
    main()
