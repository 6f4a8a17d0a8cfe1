"""`casecast demo`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stream_app.cli.options import LOG_HELP, ProcessPath, opened_log
from stream_app.errors import InputError
from stream_app.streaming.kafka_connection import split_address
from stream_app.wording import printable

if TYPE_CHECKING:
    from stream_app.forecast.model import Model
    from stream_app.logs.event_log import EventLog
    from stream_app.process.definition import Process

_NEXT = """Next
  casecast demo --serve             see the worklist in a browser
  casecast init LOG > process.toml  describe your own process, then `inspect`, `evaluate` and `train`"""


def command(
    log: Annotated[
        Path | None, typer.Argument(metavar="[LOG]", help=f"{LOG_HELP} By default a simulated log.")
    ] = None,
    process: ProcessPath = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the worklist until Ctrl-C.")] = False,
    http: Annotated[
        str, typer.Option(envvar="CASECAST_HTTP", metavar="HOST:PORT", help="Where to serve it.")
    ] = "127.0.0.1:6066",
) -> None:
    """Train on a log's older cases, stream the rest through the engine, and show how right it was."""
    from stream_app.analysis.leaks import refuse_leaks
    from stream_app.replay.embedded import replay_steps
    from stream_app.reports.evaluation_text import evaluation_text
    from stream_app.reports.replay_text import replay_text
    from stream_app.training.evaluation.protocols import strict_split
    from stream_app.training.evaluation.run import assess
    from stream_app.training.train import train

    address = split_address(http, "--http")
    definition, events = opened_log(log, process) if log else _sample(process)
    refuse_leaks(events, definition)
    split = strict_split(events, definition)
    model = train(split.learn, definition)
    shown = [
        f"{printable(log.name) if log else 'A SIMULATED invoice-approval log'}: learned from the older "
        f"{len(split.learn.case_ids()):,} cases, then streamed the other {len(split.test.case_ids()):,}.",
        replay_text(replay_steps(split.test, model)),
        evaluation_text(assess(model, split.learn, split.test)),
    ]
    typer.echo("\n\n".join(shown if serve else [*shown, _NEXT]))
    if serve:
        _serve(split.test, model, *address)


def _sample(process: Path | None) -> "tuple[Process, EventLog]":
    from stream_app.logs.read import read_log
    from stream_app.logs.sample import sample_log, sample_process

    if process:
        raise InputError("--process describes a log: expected LOG too")
    definition = sample_process()
    return definition, replace(read_log(sample_log(), definition), source="the simulated log")


def _serve(log: "EventLog", model: "Model", host: str, port: int) -> None:
    """The cases as they stood when the last one started: by a log's end, hardly any is open."""
    from stream_app.cli.connection import secret
    from stream_app.replay.embedded import replay_steps
    from stream_app.replay.monitor import Monitor
    from stream_app.store.memory_index import MemoryIndex
    from stream_app.web.access import TOKEN_VARIABLE
    from stream_app.web.server import serve

    monitor = Monitor(model)
    last_start = log.of_cases(log.case_ids().tail(1)).events["timestamp"][0]
    for _ in replay_steps(log.before(last_start + 1), model, monitor):
        pass
    serve(MemoryIndex(monitor.store), model, host, port, secret(TOKEN_VARIABLE))
