"""`python -m benchmarks.worklist`: the figures of docs/worklist.md."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.pages import fill
from benchmarks.rig.waiting import until
from benchmarks.rig.workers import CASECAST, WorkerProcess
from benchmarks.speed.tables import table
from benchmarks.worklist import at_rest, flat_out, load
from benchmarks.worklist.flat_out import Reader
from deploy.services import Kafka, Redis
from stream_app.progress import note, show_progress

_BUNDLE = Path(__file__).parents[2] / "models" / "sample-auto"
_TIMED = (sys.executable, "-m", "benchmarks.worklist.timed_worker")
_SCRAPE_EVERY_SECONDS = 5
_BUSY_LOAD = 1.5


def _measure(deployment: Deployment, apart: WorkerProcess, cases: int, events: int) -> Iterator[str]:
    note(f"Opening {cases:,} cases")
    worker = deployment.start_worker("--clock", "replay")
    load.open_cases(deployment, cases)
    deployment.catch_up()
    held = worker.metrics()["casecast_open_cases"]
    yield f"With {held:,.0f} open cases, a worker that is keeping up answers in:"
    yield table(["Request", "Median", "Slowest"], at_rest.answer_times(worker)).strip()
    yield (
        f"A search that matches nothing reads {at_rest.searched_in_a_request(worker)} in a request.\n"
        f"An export of every case {at_rest.export_speed(worker)}."
    )
    scrape = median(at_rest.answer_seconds(worker, "/metrics") for _ in range(50))
    deployment.workers.pop().stop()

    note(f"Working off a backlog of {events:,} events")
    load.send_backlog(deployment, events)
    ends = deployment.flushed()
    worker = deployment.start_worker("--clock", "replay", program=_TIMED)
    until(lambda: deployment.is_ready() and apart.get("/"), "the worker and the worklist")
    audiences = {
        "The first page each second": [Reader(worker, pause=1)],
        "The same, from `casecast worklist`": [Reader(apart, pause=1)],
        "Two pages and a search, without a pause": [*[Reader(worker)] * 2, Reader(worker, "/?q=nowhere")],
    }
    # Near its end, the backlog no longer fills a batch.
    turns = flat_out.take_turns(audiences, lambda: sum(ends) - sum(deployment.saved()) < 50_000)
    rounds = len(next(iter(turns.values())))
    yield f"Flat out on a backlog, over {rounds} rounds in which readers take turns (± one standard error):"
    header = ["Who reads", "Events a second", "Time per event", "Worker's CPU per event", "Median first page"]
    yield table(header, flat_out.reader_costs(worker, turns)).strip()
    share = flat_out.metrics_share(worker)
    yield (
        f"Metrics, live accuracy and the case counts took {share:.1%} of that worker's CPU time.\n"
        f"A scrape takes {1000 * scrape:.1f} ms, which every {_SCRAPE_EVERY_SECONDS} s is "
        f"{scrape / _SCRAPE_EVERY_SECONDS:.2%} more."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000)
    parser.add_argument("--events", type=int, default=8_000_000, help="in the backlog")
    parser.add_argument("--write", action="store_true", help="put the figures into docs/worklist.md")
    options = parser.parse_args()
    show_progress()
    parts = ["The machine had other work, which stretches and scatters the times."] * (
        os.getloadavg()[0] > _BUSY_LOAD
    )
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        kafka = stack.enter_context(Kafka(folder / "kafka", long_lived=True))
        redis = stack.enter_context(Redis(folder / "redis"))
        deployment = stack.enter_context(Deployment(kafka.address, redis.url, _BUNDLE, folder))
        arguments = ["worklist", "--model", str(_BUNDLE), "--name", deployment.name, "--redis", redis.url]
        apart = WorkerProcess(CASECAST, arguments, folder)
        stack.callback(apart.kill)
        for part in _measure(deployment, apart, options.cases, options.events):
            print(part, end="\n\n", flush=True)
            parts.append(part)
    if options.write:
        fill("worklist.md", "measured", "\n\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
