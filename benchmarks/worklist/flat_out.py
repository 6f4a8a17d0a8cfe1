"""A worker on a backlog, with and without readers. They take turns, so that noise falls on all alike."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from benchmarks.rig.workers import WorkerProcess
from benchmarks.worklist.at_rest import answer_seconds, milliseconds
from benchmarks.worklist.timed_worker import Mark, marks

_TURN_SECONDS = 5
_NOBODY = "Nobody"


class Reader(NamedTuple):
    server: WorkerProcess
    path: str = "/"
    pause: float = 0

    def read(self, until: float) -> list[float]:
        seconds = []
        while time.monotonic() < until:
            seconds.append(answer_seconds(self.server, self.path))
            time.sleep(max(0, min(self.pause - seconds[-1], until - time.monotonic())))
        return seconds


class Turn(NamedTuple):
    start: float
    end: float
    answers: list[float]
    """How long the first reader waited for each."""


def take_turns(audiences: Mapping[str, list[Reader]], is_done: Callable[[], bool]) -> dict[str, list[Turn]]:
    """Whole rounds only: the one in which the backlog ran out is dropped."""
    audiences = {_NOBODY: [], **audiences}
    turns: dict[str, list[Turn]] = {title: [] for title in audiences}
    with ThreadPoolExecutor(8) as threads:
        for title, readers in cycle(audiences.items()):
            start = time.monotonic()
            reading = [threads.submit(reader.read, start + _TURN_SECONDS) for reader in readers]
            time.sleep(_TURN_SECONDS)
            answers = [each.result() for each in reading] or [[]]
            if is_done():
                break
            turns[title].append(Turn(start, start + _TURN_SECONDS, answers[0]))
    if (rounds := min(map(len, turns.values()))) < 2:
        raise SystemExit("The backlog ran out before two rounds were over: raise --events")
    return {title: taken[:rounds] for title, taken in turns.items()}


def reader_costs(worker: WorkerProcess, turns: Mapping[str, list[Turn]]) -> list[list[str]]:
    columns = np.array(marks(worker.output)).T

    def done_in(turn: Turn) -> Mark:
        return Mark(*(np.diff(np.interp([turn.start, turn.end], columns[0], each))[0] for each in columns))

    alone, rows = list(map(done_in, turns[_NOBODY])), []
    for title, taken in turns.items():
        done = list(map(done_in, taken))
        row = [title, f"{round(fmean(each.records / each.time for each in done), -2):,.0f}"]
        if title != _NOBODY:
            row += [_change(done, alone, "time"), _change(done, alone, "cpu_seconds")]
            row.append(milliseconds([seconds for turn in taken for seconds in turn.answers])[0])
        rows.append(row + [""] * (5 - len(row)))
    return rows


def metrics_share(worker: WorkerProcess) -> float:
    """Of the worker's CPU time."""
    first, *_, last = marks(worker.output)
    return (last.metrics_seconds - first.metrics_seconds) / (last.cpu_seconds - first.cpu_seconds)


def _change(done: list[Mark], alone: list[Mark], cost: str) -> str:
    """In an event's cost, against the same round without readers: the mean, and its standard error."""
    changes = [
        (getattr(read, cost) / read.records) / (getattr(unread, cost) / unread.records) - 1
        for read, unread in zip(done, alone, strict=True)
    ]
    return f"{fmean(changes):+.1%} ± {100 * stdev(changes) / len(changes) ** 0.5:.1f}"
