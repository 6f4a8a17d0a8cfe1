"""A first look, in under a minute: the worker beside the pass-through. It writes nothing to the docs."""

import os
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.speed.contenders import CONTENDERS
from benchmarks.speed.servers import Servers
from benchmarks.speed.throughput import compare
from benchmarks.speed.workloads import MILLION, SOURCES, beginning, repeated


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.speed.quick", description=__doc__)
    parser.add_argument("log", nargs="?", choices=SOURCES, default="bpic2012")
    parser.add_argument("--events", type=int, default=200_000)
    parser.add_argument("--beside", nargs="*", choices=CONTENDERS, default=["pass-through"])
    parser.add_argument("--predictor", default="auto")
    parser.add_argument("--retrain", action="store_true", help="if the training code has changed")
    parser.add_argument("--profile", type=Path, help="write the worker's cProfile statistics here")
    parser.add_argument("--broker", default=os.environ.get("CASECAST_TEST_BROKER"), help="or start one")
    options = parser.parse_args()
    source = SOURCES[options.log]
    bundle = source.bundle(fresh=options.retrain, predictor=options.predictor)
    log = beginning(repeated(source, MILLION), options.events)
    with Servers(options.broker) as servers:
        profile = options.profile and options.profile.resolve()
        found = compare(servers, bundle, log, ["casecast", *options.beside], rounds=1, profile=profile)
    print(
        f"{source.title}: {found['events']:,} events, {found['predictions']:,} predictions, outputs checked"
    )
    print(f"{'The engine alone':28}{found['engine']:7.1f} µs")
    ours = found["contenders"]["casecast"]["cpu"]
    for name, run in found["contenders"].items():
        rates = f"{1e6 / run['cpu']:9,.0f} a CPU-second; Casecast is {run['cpu'] / ours:.2f} times as fast"
        print(f"{CONTENDERS[name].title:28}{run['cpu']:7.1f} µs {rates}")


if __name__ == "__main__":
    main()
