"""The streams that are measured, and their bundles. Both are made once, and kept in .cache/bench."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any

import polars as pl

from stream_app.errors import InputError
from stream_app.forecast.bundle import load_bundle, save_bundle
from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.logs.read import read_log
from stream_app.process.definition import Process
from stream_app.process.process_file import amended, read_process
from stream_app.process.times import DAY, HOUR
from stream_app.training.train import train

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache" / "bench"
LOGS = Path(os.environ.get("CASECAST_DATA", ROOT.parent / "shared")).resolve() / "logs"
MILLION = 1_000_000


@dataclass(frozen=True)
class Source:
    """A public log. `detour` is an activity to make an outcome of, where the process file has none."""

    title: str
    file: str
    detour: str | None = None

    @property
    def path(self) -> Path:
        return LOGS / self.file

    @property
    def process_file(self) -> Path:
        return ROOT / "models" / f"{self.stem}.toml"

    def process(self) -> Process:
        process = read_process(self.process_file)
        if not self.detour:
            return process
        outcome: dict[str, Any] = {"activities": {"detour": [self.detour]}, "alert_on": ["detour"]}
        return amended(process, outcome=outcome)

    def log(self) -> EventLog:
        process = self.process()
        kept = CACHE / f"{self.stem}-{code_digest('logs', salt=process.model_dump_json())}.parquet"
        if not kept.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            draft = kept.with_suffix(f".{os.getpid()}")
            read_log(self.path, process).events.write_parquet(draft)
            draft.rename(kept)
        return EventLog(pl.read_parquet(kept), self.file)

    def bundle(self, predictor: str = "auto", *, fresh: bool = True) -> Path:
        """A `fresh` one was trained by the code as it is now. Otherwise any that still loads will do."""
        folder, process = CACHE / f"{self.stem}-{predictor}", self.process()
        stamp = folder.with_suffix(".trained-by")
        wanted = code_digest("training", "forecast", salt=process.model_dump_json())
        with suppress(InputError, FileNotFoundError):
            load_bundle(folder)
            if not fresh or stamp.read_text() == wanted:
                return folder
        save_bundle(train(self.log(), process, predictor), folder)
        stamp.write_text(wanted)
        return folder

    @property
    def stem(self) -> str:
        return self.file.partition(".")[0]


SOURCES = {
    "bpic2012": Source("BPIC 2012", "bpic2012.xes.gz"),
    "servicenow": Source("ServiceNow", "servicenow_incidents_uci.csv.gz", detour="Awaiting User Info"),
    "bpic2015": Source("BPIC 2015", "bpic2015_2.xes.gz", detour="08_AWB45_020_2"),
}


def repeated(source: Source, at_least: int) -> EventLog:
    """Whole copies under new case ids, each a day after the last, so that neighbouring events differ."""
    log, carried = source.log(), source.process().carried
    times = ["timestamp", *(attribute_column(name) for name, kind in carried.items() if kind == "time")]
    copies = [
        log.events.with_columns(pl.col("case_id") + f"-{copy}", pl.col(times) + copy * DAY)
        for copy in range(ceil(at_least / log.events.height))
    ]
    return replace(log, events=pl.concat(copies).sort("timestamp", maintain_order=True))


def beginning(log: EventLog, events: int) -> EventLog:
    return replace(log, events=log.events.head(events))


def crowd(source: Source, cases: int, revisited: int) -> EventLog:
    """Within one hour, `cases` open; then a random `revisited` of them have their second event."""
    log = source.log()
    stories = log.events.filter(pl.len().over("case_id") > 2)
    step = pl.int_range(pl.len()).over("case_id")
    firsts, seconds = (
        stories.filter(step == number)
        .sort("case_id")
        .sample(cases, with_replacement=True, seed=0)
        .with_columns(case_id=pl.format("case-{}", pl.int_range(pl.len())))
        for number in (0, 1)
    )
    events = pl.concat([firsts, seconds.sample(revisited, shuffle=True, seed=0)])
    spread = log.events["timestamp"][0] + pl.int_range(pl.len()) * HOUR // pl.len()
    return replace(log, events=events.with_columns(timestamp=spread))


def code_digest(*packages: str, salt: str = "") -> str:
    """Of the product's source: by default, all of it."""
    digest = hashlib.sha256(salt.encode())
    for package in packages or ["."]:
        for path in sorted((ROOT / "stream_app" / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
