"""The long run: `make faults`. It exits with status 1 if anything is missing or wrong."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.faults.catalogue import FAULTS
from benchmarks.faults.stage import REDIS_SETTINGS
from benchmarks.faults.trial import Outcome, Plan, run, shuffled_faults
from benchmarks.rig.pages import fill
from benchmarks.rig.traffic import sample_bundle
from deploy.services import Kafka, Redis
from stream_app.progress import show_progress


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--faults", type=int, default=3 * len(FAULTS))
    parser.add_argument(
        "--only", action="append", choices=FAULTS, metavar="FAULT", help="these, in this order"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--clock", choices=("replay", "live"), default="replay")
    parser.add_argument("--predictor", default="auto")
    parser.add_argument("--no-version-check", action="store_true", help="to see the suite fail")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="a new folder for the logs and the data")
    parser.add_argument("--publish", action="store_true", help="write the table into docs/resilience.md")
    return parser.parse_args()


def _report(plan: Plan, outcome: Outcome) -> str:
    sent = outcome.sent.copy()
    events, _ = sent.pop("events"), sent.pop("records")
    mishaps = ", ".join(f"{count:,} {what}" for what, count in sent.most_common())
    leaving = (
        f"The slowest end on SIGTERM took {outcome.slowest_leave:.1f} s.\n" if outcome.slowest_leave else ""
    )
    rows = [
        f"| {name.replace('-', ' ').capitalize()} | {' | '.join(f'{count:,}' for count in tally)} |\n"
        for name, tally in (outcome.verdict.outputs | outcome.verdict.stored).items()
    ]
    return (
        f"Seed {plan.seed}: {len(plan.faults)} faults and {events:,} events ({mishaps}).\n"
        f"{leaving}\n| | Expected | Missing | Wrong | Repeated |\n|---|--:|--:|--:|--:|\n{''.join(rows)}"
    )


def main() -> None:
    options = _options()
    show_progress()
    faults = options.only or shuffled_faults(options.faults, options.seed)
    plan = Plan(faults, options.events, options.seed, options.clock, not options.no_version_check)
    with TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        with Kafka(folder / "kafka") as kafka, Redis(folder / "redis", None, REDIS_SETTINGS) as redis:
            bundle = sample_bundle(folder / "model", options.predictor, options.clock)
            outcome = run(plan, kafka, redis, bundle, folder)
    print(report := _report(plan, outcome))
    if options.publish:
        fill("resilience.md", f"faults: {plan.clock if plan.checks_versions else 'unchecked'}", report)
    sys.exit(not outcome.verdict.is_clean)


if __name__ == "__main__":
    main()
