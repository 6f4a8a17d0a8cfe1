"""One log under one protocol, as `casecast evaluate` measures it."""

import msgspec
import polars as pl

from benchmarks.accuracy.logs import PublicLog
from benchmarks.papers.results import public_log
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.process_file import amended
from stream_app.process.times import SECOND
from stream_app.training.evaluation.baselines import CONSTANT_MEDIAN, STATE_MEDIAN, STATE_RATE
from stream_app.training.evaluation.run import evaluate

_EARLIER_SHARE = 0.8
_DEADLINE_QUANTILE = 0.8
_ALERT_FIGURES = ("late", "caught", "precision", "warning", "false_per_day", "uses_rule")


def measure(public: PublicLog, protocol: str) -> dict:
    """`earlier` is `holdout` within its own training cases, which is where the defaults were chosen."""
    log, process = public_log(public.file)
    if protocol == "earlier":
        log, protocol = log.split(_EARLIER_SHARE)[0], "holdout"
    found = evaluate(log, _with_plain_sla(process, log), protocol=protocol)
    auto = found.time("auto")
    return {
        "mae": auto.mae_days,
        "state_median": found.time(STATE_MEDIAN).mae_days,
        "constant_median": found.time(CONSTANT_MEDIAN).mae_days,
        "coverage": auto.coverage,
        "open_cases": msgspec.to_builtins(auto.open_cases),
        "cut_off_share": found.cut_off_share,
        "training_seconds": auto.training_seconds,
        "auc": {"state" if each.name == STATE_RATE else each.name: each.auc for each in found.outcomes},
        "alerts": {
            each.name: {name: getattr(each, name) for name in _ALERT_FIGURES} for each in found.alerts
        },
    }


def _with_plain_sla(process: Process, log: EventLog) -> Process:
    """From a case's first event to its last, with time for four in five of the training cases."""
    cases = log.split(_EARLIER_SHARE)[0].events.group_by("case_id")
    durations = cases.agg(duration=pl.max("timestamp") - pl.min("timestamp"))["duration"]
    within = round(durations.quantile(_DEADLINE_QUANTILE) / SECOND)
    return amended(amended(process, sla=None), sla={"within": f"{within}s"})
