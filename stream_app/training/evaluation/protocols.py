"""The three ways to split a log into cases to learn from and cases to test on."""

from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import polars as pl

from stream_app.errors import InputError, nearest
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.event import COMPLETE
from stream_app.process.process_file import amended

Protocol = Literal["strict", "holdout", "aets"]

_EARLIER_SHARE = 0.8
_RANDOM_SPLITS = 5
_FEWEST_CASES = 20


@dataclass(frozen=True)
class Split:
    protocol: Protocol
    process: Process
    learn: EventLog
    test: EventLog
    first_prefix: int = 1
    """Remaining times are scored from this event of a case on."""
    validation: pl.Series | None = None
    """Cases of `learn` that must be held out; otherwise training chooses."""


def splits(log: EventLog, process: Process, protocol: str, seed: int = 0) -> list[Split]:
    if protocol == "strict":
        return [strict_split(log, process)]
    if protocol == "holdout":
        return [holdout_split(log, process)]
    if protocol == "aets":
        return [random_split(log, process, seed + number) for number in range(_RANDOM_SPLITS)]
    raise InputError(f"unknown protocol {protocol!r}; {nearest(protocol, get_args(Protocol))}")


def strict_split(log: EventLog, process: Process) -> Split:
    """Training sees the log as it was when the first test case started."""
    earlier, later = _enough(log).split(_EARLIER_SHARE)
    learn = earlier.before(later.events["timestamp"][0])
    source = f"{log.source}, up to the first test case (`--protocol holdout` learns from more)"
    return Split("strict", process, replace(learn, source=source), later)


def holdout_split(log: EventLog, process: Process) -> Split:
    """Training sees the earlier cases to their ends, even where those lie in the test period."""
    log, process = _as_published(log, process)
    return Split("holdout", process, *_enough(log).split(_EARLIER_SHARE), first_prefix=2)


def random_split(log: EventLog, process: Process, seed: int) -> Split:
    """Cases of three or more events: 70% to fit, 15% to validate, 15% to test. For remaining times only."""
    log, process = _as_published(log, amended(process, sla=None, outcome=None))
    log = replace(log, events=log.events.filter(pl.len().over("case_id") >= 3))
    case_ids = _enough(log, " of three or more events").case_ids()
    case_ids = case_ids.gather(np.random.default_rng(seed).permutation(len(case_ids)))
    fitted, learned = int(0.7 * len(case_ids)), int(0.85 * len(case_ids))
    learn, test = log.of_cases(case_ids[:learned]), log.of_cases(case_ids[learned:])
    return Split("aets", process, learn, test, first_prefix=3, validation=case_ids[fitted:learned])


def _as_published(log: EventLog, process: Process) -> tuple[EventLog, Process]:
    """As research reads a log: every row is a step, and a case's last row is its end.

    Completions keep their plain names, which are the ones that the process file knows.
    """
    joined = pl.concat_str("activity", "lifecycle", separator=" + ")
    events = log.events.with_columns(
        activity=pl.when(pl.col("lifecycle") == COMPLETE).then("activity").otherwise(joined),
        lifecycle=pl.lit(COMPLETE),
        case_end=pl.col("case_id").is_last_distinct(),
    )
    return replace(log, events=events), amended(process, cases={"end_activities": []})


def _enough(log: EventLog, kind: str = "") -> EventLog:
    if (found := len(log.case_ids())) < _FEWEST_CASES:
        raise InputError(
            f"{log.source}: expected at least {_FEWEST_CASES} cases{kind} to evaluate, found {found}"
        )
    return log
