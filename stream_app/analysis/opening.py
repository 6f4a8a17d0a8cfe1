"""Opening a log for a command, with or without a process file."""

from collections import defaultdict
from collections.abc import Iterator
from unicodedata import normalize

import polars as pl

from stream_app.analysis.proposal import propose
from stream_app.errors import nearest
from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.logs.read import LogSource, read_log
from stream_app.process.definition import Process
from stream_app.process.times import format_duration
from stream_app.progress import note
from stream_app.wording import printable

_MOST_NAMES_COMPARED = 2_000


def open_log(source: LogSource, process: Process | None = None) -> tuple[Process, EventLog]:
    """Reads the source once. Without a process it uses what `casecast init` would propose, and says so."""
    if process is None:
        proposal = propose(source)
        process, log = proposal.process, proposal.log
        remarks = list(_proposed(process, len(proposal.left_out)))
    else:
        log = read_log(source, process)
        remarks = list(_absent_activities(log, process))
    for remark in (*remarks, *_look_alikes(log, process)):
        note(printable(remark))
    return process, log


def _proposed(process: Process, left_out: int) -> Iterator[str]:
    log, ends = process.log, process.cases.end_activities
    times = repr(log.timestamp) if not log.start else f"{log.start!r} to {log.timestamp!r}"
    attributes = len(process.attributes.categorical + process.attributes.numeric)
    within = process.sla and process.sla.within
    yield "No process file given, so using what `casecast init` proposes:"
    yield f"  case {log.case!r}, activity {' + '.join(map(repr, log.activity))}, time {times}"
    yield f"  attributes: {attributes}" + (f"; left out: {left_out} (`init` says why)" if left_out else "")
    yield f"  a case ends at {' or '.join(map(repr, ends)) or 'its last row'}"
    yield f"  SLA: {format_duration(within)}, a placeholder for your own" if within else "  no SLA"


def _absent_activities(log: EventLog, process: Process) -> Iterator[str]:
    """A misspelt name is no error, since a short export may lack a rare activity."""
    named = [*process.cases.end_activities, *process.cases.off_path, *process.states.ignore]
    if process.sla:
        named += [*process.sla.stop_at, *process.sla.pause_during]
    if process.outcome:
        named += [name for names in process.outcome.activities.values() for name in names]
    present = log.events["activity"].unique().sort().to_list()
    for name in sorted(set(named) - set(present)):
        hint = nearest(name, present[:_MOST_NAMES_COMPARED])
        yield f"The process file names the activity {name!r}, which is not in {log.source}; {hint[:200]}"


def _look_alikes(log: EventLog, process: Process) -> Iterator[str]:
    """Such names are not merged, because live events that are spelled so would stay apart."""
    columns = {"activities": "activity"}
    columns |= {f"values of {name!r}": attribute_column(name) for name in process.attributes.categorical}
    for what, column in columns.items():
        if pair := _first_look_alikes(log.events[column]):
            yield f"{pair[0]!r} and {pair[1]!r} look alike but count as different {what}."


def _first_look_alikes(column: pl.Series) -> list[str] | None:
    spellings = defaultdict(list)
    for name in column.drop_nulls().unique().sort().head(_MOST_NAMES_COMPARED):
        spellings[normalize("NFKC", name).casefold().rstrip(".")].append(name)
    return next((names for names in spellings.values() if len(names) > 1), None)
