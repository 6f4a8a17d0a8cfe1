"""`make scale`: a million open cases, a case of 100,000 events, and a soak of ten minutes."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rig.pages import fill
from benchmarks.scale import long_case, open_cases, soak
from benchmarks.scale.site import Site
from deploy.services import Kafka
from stream_app.progress import show_progress

# Each with its size: cases, events and seconds.
_PARTS = {"open-cases": (open_cases, 1_000_000), "long-case": (long_case, 100_000), "soak": (soak, 600)}
# Nobody reads the predictions, which would fill 10 GB. The events stay: their partitions are smaller.
_BOUNDED_DISK = {
    "log.retention.bytes": 256 << 20,
    "log.segment.bytes": 64 << 20,
    "log.retention.check.interval.ms": 5_000,
    "log.segment.delete.delay.ms": 0,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=_PARTS)
    parser.add_argument("--share", type=float, default=1.0, help="of the full sizes; 0.1 for a quick look")
    parser.add_argument("--predictor", default="auto")
    parser.add_argument("--publish", action="store_true", help="write the tables into docs/resilience.md")
    options = parser.parse_args()
    show_progress()
    with TemporaryDirectory() as scratch, Kafka(Path(scratch, "kafka"), None, _BOUNDED_DISK) as kafka:
        site = Site(kafka.address, Path(scratch), options.predictor)
        for name in options.only or _PARTS:
            part, size = _PARTS[name]
            table = "| What | Measured |\n|---|---|\n"
            for what, figure in part.measure(site, int(size * options.share)):
                print(f"{what}: {figure}", flush=True)
                table += f"| {what} | {figure} |\n"
            if options.publish:
                fill("resilience.md", f"scale: {name}", table)


if __name__ == "__main__":
    main()
