"""Simulated invoices without end, and bundles that know them."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import msgspec
import polars as pl

from stream_app.engine.records import ClockKind
from stream_app.forecast.bundle import save_bundle
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log, sample_process
from stream_app.process.times import DAY, SECOND
from stream_app.training.train import train

START = 1_578_297_600_000
"""A Monday morning in 2020: years of traffic fit between it and now."""
HASTE = 7 * DAY // (20 * SECOND)
"""How much faster the process runs for a live clock: its SLA is then 20 seconds."""


def case_id(number: int) -> str:
    return f"INV-{number:07}"


class Occurrence(NamedTuple):
    time: int
    case: int
    step: int
    """Its place in its case, from 0."""
    fields: dict[str, Any]

    @property
    def case_id(self) -> str:
        return case_id(self.case)

    def value(self, **more: object) -> bytes:
        return msgspec.json.encode({"case_id": self.case_id, "timestamp": self.time, **self.fields, **more})


@cache
def stories() -> list[list[Occurrence]]:
    """The cases of a simulated log that no bundle was trained on, each starting at time 0."""
    carried, found = sample_process().carried, dict[str, list[Occurrence]]()
    began: dict[str, int] = {}
    for row in sample_log(1_000, seed=1).with_columns(pl.col("timestamp").dt.epoch("ms")).to_dicts():
        story, start = (
            found.setdefault(row["invoice"], []),
            began.setdefault(row["invoice"], row["timestamp"]),
        )
        fields = {"activity": row["activity"], "lifecycle": row["lifecycle"]}
        fields["attributes"] = {name: row[name] for name in carried}
        story.append(Occurrence(row["timestamp"] - start, 0, len(story), fields))
    return list(found.values())


def events_per_case() -> float:
    return sum(map(len, stories())) / len(stories())


def occurrences(spacing: int, random: Random) -> Iterator[Occurrence]:
    """In time order from `START`, with a new case every `spacing` milliseconds."""
    coming: list[Occurrence] = []
    for case in count():
        now = START + case * spacing
        for time, _, step, fields in random.choice(stories()):
            heapq.heappush(coming, Occurrence(now + time, case, step, fields))
        while coming and coming[0].time < now + spacing:
            yield heapq.heappop(coming)


def sample_bundle(folder: Path, predictor: str, clock: ClockKind = "replay") -> Path:
    """For a live clock, the log and the process's durations are `HASTE` times shorter."""
    process = sample_process()
    log = read_log(sample_log(1_000), process)
    if clock == "live":
        log = replace(log, events=log.events.with_columns(START + (pl.col("timestamp") - START) // HASTE))
        lifetimes = {"settle": SECOND, "keep_closed": 20 * SECOND, "rescore_after": SECOND}
        sla = process.sla.model_copy(update={"within": process.sla.within // HASTE})
        process = process.model_copy(update={"sla": sla, "cases": process.cases.model_copy(update=lifetimes)})
    save_bundle(train(log, process, predictor), folder)
    return folder
