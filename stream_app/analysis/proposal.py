"""Proposing a process definition from a log alone."""

import re
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from stream_app.analysis.attributes import missing_marks, propose_attributes
from stream_app.analysis.cases import case_summary
from stream_app.analysis.columns import propose_case_key, propose_columns
from stream_app.analysis.endings import propose_deadline, propose_endings
from stream_app.analysis.leaks import find_leaks
from stream_app.logs.case_table import joined
from stream_app.logs.event_log import EventLog
from stream_app.logs.events import shaped
from stream_app.logs.read import LogSource, log_of, read_table
from stream_app.logs.table import Table
from stream_app.process.definition import Process
from stream_app.process.process_file import amended, parse_process


@dataclass(frozen=True)
class Proposal:
    process: Process
    log: EventLog
    """As `read_log` would give it for this process."""
    left_out: dict[str, str]
    """The columns that are not attributes, each with the reason."""
    last_activities: dict[str, float]


def propose(
    source: LogSource, timezone: str = "UTC", case_table: Path | None = None, **log_settings: Any
) -> Proposal:
    """`log_settings` are keys of the process file's [log] section that the user already knows."""
    given = {key: value for key, value in log_settings.items() if value}
    table = read_table(source, given.get("encoding"), given.get("sheet"))
    settings = {"name": _name(source), "timezone": timezone, "log": propose_columns(table, given)}
    process = parse_process(settings, table.source)
    if case_table:
        table, process = _with_case_table(table, process, case_table)
    process = amended(process, log={"missing": process.log.missing or missing_marks(table, process.log)})
    found = propose_attributes(table, process.log)
    process = amended(process, attributes={"categorical": found.categorical, "numeric": found.numeric})
    log = log_of(table, process)
    del table  # The analysis needs its memory.
    return _completed(process, log, found.left_out)


def _with_case_table(table: Table, process: Process, path: Path) -> tuple[Table, Process]:
    cases = read_table(path, process.log.encoding)
    key = propose_case_key(cases, process.log.case)
    settings = {"case_table": {"path": str(path.absolute()), "case": key}}
    return joined(table, process.log.case, cases, key), amended(process, log=settings)


def _completed(process: Process, log: EventLog, left_out: dict[str, str]) -> Proposal:
    leaks = {name: leak.verdict for name, leak in find_leaks(log, process).items()}
    safe = {
        kind: [name for name in getattr(process.attributes, kind) if name not in leaks]
        for kind in ("categorical", "numeric")
    }
    endings = propose_endings(log, case_summary(log, process))
    process = amended(process, attributes=safe, cases={"end_activities": endings.end_activities})
    if within := propose_deadline(case_summary(log, process)):
        process = amended(process, sla={"within": within})
    log = replace(log, events=shaped(log.events, process))
    return Proposal(process, log, leaks | left_out, endings.last_activities)


def _name(source: LogSource) -> str:
    stem = Path(source).name.split(".")[0] if isinstance(source, str | PathLike) else ""
    return re.sub(r"[^a-z0-9]+", "-", stem.lower())[:60].strip("-") or "process"
