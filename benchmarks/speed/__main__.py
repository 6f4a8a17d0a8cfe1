"""Measure, keep the figures in results.json, and write the tables of docs/performance.md and sizing.md."""

import gc
import os
import sys
import time
import traceback
from argparse import ArgumentParser, Namespace
from pathlib import Path

from benchmarks.speed.parts import PARTS, USUAL_PARTS
from benchmarks.speed.report import Conditions, is_kept, keep, write_docs
from benchmarks.speed.servers import Servers
from benchmarks.speed.workloads import MILLION, code_digest


def _options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; by default all but growth"
    )
    parser.add_argument("--events", type=int, default=MILLION, help="at least so many in each stream")
    parser.add_argument("--rounds", type=int, default=3, help="how often the closest contenders run")
    parser.add_argument("--resume", action="store_true", help="skip what is measured on this code already")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no part is named {unknown.pop()}")
    return options


def _is_machine_busy() -> bool:
    def idle_seconds() -> float:
        return float(Path("/proc/uptime").read_text().split()[1])

    before = idle_seconds()
    time.sleep(2)
    return (idle_seconds() - before) / 2 < os.cpu_count() - 0.5


def main() -> None:
    options, failed = _options(), []
    conditions = Conditions(code_digest(), options.events, options.rounds, _is_machine_busy())
    gc.set_threshold(50_000, 20, 100)  # as in the worker, for the engine's runs in this process
    with Servers() as servers:
        for name in options.parts or USUAL_PARTS:
            if options.resume and is_kept(name, conditions):
                continue
            print(f"Measuring {name}", file=sys.stderr)
            started = time.monotonic()
            try:
                keep(name, PARTS[name](servers, options), conditions)
            except Exception:  # the other parts are still worth having
                traceback.print_exc()
                failed.append(name)
            print(f"  took {time.monotonic() - started:.0f} s", file=sys.stderr)
            write_docs()
    print(write_docs())
    print("All the tables are in docs/performance.md and docs/sizing.md")
    if failed:
        sys.exit(f"These parts failed, and keep their earlier figures: {', '.join(failed)}")


if __name__ == "__main__":
    main()
