"""Casecast from Python: read a log, train, feed events, get predictions. See docs/python.md."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from stream_app.analysis.findings import Inspection
from stream_app.analysis.inspection import inspect_log
from stream_app.analysis.leaks import refuse_leaks
from stream_app.analysis.opening import open_log
from stream_app.engine.messages import Alert, Prediction
from stream_app.errors import InputError
from stream_app.forecast.bundle import load_bundle as load
from stream_app.forecast.bundle import save_bundle as save
from stream_app.forecast.model import Model
from stream_app.logs.event_log import EventLog
from stream_app.logs.read import LogSource
from stream_app.logs.sample import sample_log, sample_process
from stream_app.process.definition import Process
from stream_app.process.process_file import parse_process, read_process
from stream_app.replay.embedded import replay_outputs
from stream_app.replay.monitor import DeadLetter, Monitor, Outputs
from stream_app.training import train as training
from stream_app.training.evaluation import run as evaluation
from stream_app.training.evaluation.results import Evaluation

__all__ = [
    "Alert",
    "DeadLetter",
    "Evaluation",
    "InputError",
    "Inspection",
    "Log",
    "Model",
    "Monitor",
    "Outputs",
    "Prediction",
    "Process",
    "evaluate",
    "inspect",
    "load",
    "read_log",
    "replay",
    "sample",
    "save",
    "train",
]

ProcessSource = Process | Mapping[str, Any] | str | PathLike[str]
"""A process, the path of a process file, or such a file's keys as nested dicts."""


@dataclass(frozen=True)
class Log:
    """A log, and the process by which it was read."""

    process: Process
    content: EventLog

    def split(self, share: float = 0.8) -> tuple["Log", "Log"]:
        """The `share` of cases that started first, and the rest."""
        if not 0 < share < 1:
            raise InputError(f"share: expected a number between 0 and 1, found {share}")
        earlier, later = self.content.split(share)
        return Log(self.process, earlier), Log(self.process, later)

    def __repr__(self) -> str:
        cases, events = len(self.content.case_ids()), self.content.events.height
        return f"<Log {self.process.name}: {cases:,} cases, {events:,} events>"


def read_log(source: LogSource, process: ProcessSource | None = None) -> Log:
    """From a file, or a pandas or polars frame. Without a process, as `casecast init` would propose."""
    if isinstance(process, Mapping):
        process = parse_process(process)
    elif isinstance(process, str | PathLike):
        process = read_process(Path(process))
    return Log(*open_log(source, process))


def sample(cases: int = 3_000, seed: int = 0) -> Log:
    """A simulated invoice-approval log."""
    return read_log(sample_log(cases, seed), sample_process())


def inspect(log: Log) -> Inspection:
    return inspect_log(log.content, log.process)


def train(log: Log, predictor: str = "auto", *, outcome_predictor: str | None = None, seed: int = 0) -> Model:
    refuse_leaks(log.content, log.process)
    return training.train(log.content, log.process, predictor, outcome_predictor, seed)


def evaluate(
    log: Log,
    *predictors: str,
    outcome_predictors: Sequence[str] = (),
    protocol: str = "strict",
    seed: int = 0,
) -> Evaluation:
    """Train on the earlier cases and measure on the later ones, beside the baselines."""
    refuse_leaks(log.content, log.process)
    return evaluation.evaluate(
        log.content, log.process, predictors or ["auto"], protocol, outcome_predictors, seed
    )


def replay(log: Log, model: Model) -> Iterator[Outputs]:
    """What workers would have published, a batch at a time."""
    if missing := [name for name in model.process.carried.items() if name not in log.process.carried.items()]:
        raise InputError(
            f"the model needs the attribute {missing[0][0]!r}: read the log with `model.process`"
        )
    return replay_outputs(log.content, model)
