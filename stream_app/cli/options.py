"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from stream_app.forecast.model import Model
    from stream_app.logs.event_log import EventLog
    from stream_app.process.definition import Process

LOG_HELP = "A CSV, XES, Parquet, JSON Lines or xlsx file, gzipped or not."

LogPath = Annotated[Path, Argument(metavar="LOG", help=LOG_HELP)]
ProcessPath = Annotated[
    Path | None, Option("--process", metavar="FILE", help="A process file; by default what `init` proposes.")
]
ModelPath = Annotated[
    Path, Option("--model", metavar="DIR", envvar="CASECAST_MODEL", help="A bundle that `train` wrote.")
]
Name = Annotated[
    str | None,
    Option("--name", metavar="NAME", envvar="CASECAST_NAME", help="Use this name for the process instead."),
]


def opened_log(log: Path, process: Path | None) -> "tuple[Process, EventLog]":
    from stream_app.analysis.opening import open_log
    from stream_app.process.process_file import read_process

    return open_log(log, read_process(process) if process else None)


def opened_model(folder: Path, name: str | None) -> "Model":
    from stream_app.forecast.bundle import load_bundle

    return load_bundle(folder).renamed(name)
