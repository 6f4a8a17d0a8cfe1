"""`casecast` with a stopwatch around the metrics' work. It prints a `Mark` after each commit."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from stream_app.cli.main import main
from stream_app.engine import engine
from stream_app.engine.step import Step
from stream_app.streaming.metrics import Metrics
from stream_app.streaming.worker import Worker

_PREFIX = "mark "


class Mark(NamedTuple):
    """Totals so far. The time is `time.monotonic`, which all processes share."""

    time: float
    records: float
    cpu_seconds: float
    metrics_seconds: float


def marks(output: str) -> list[Mark]:
    lines = output.rpartition("\n")[0].splitlines()
    return [Mark(*map(float, line.split()[1:])) for line in lines if line.startswith(_PREFIX)]


def _instrument() -> None:
    spent, save = 0.0, Worker._save

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            nonlocal spent
            started = time.thread_time()
            result = function(*arguments)
            spent += time.thread_time() - started
            return result

        return run

    def save_and_mark(worker: Worker, *arguments: Any) -> None:
        save(worker, *arguments)
        records = sum(partition.offset for partition in worker.partitions.values())
        print(_PREFIX, *Mark(time.monotonic(), records, time.process_time(), spent), flush=True)

    # Counting, and what the engine and the store do for live accuracy and for the case gauges.
    for owner, name in ((Metrics, "committed"), (engine, "score_closings"), (Step, "census_change")):
        setattr(owner, name, timed(getattr(owner, name)))
    Worker._save = save_and_mark


if __name__ == "__main__":
    _instrument()
    main()
