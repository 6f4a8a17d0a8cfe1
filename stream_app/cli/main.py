"""The `casecast` command."""

import re
import sys
from importlib import import_module

import typer

from stream_app.errors import InputError, ServiceError
from stream_app.progress import show_progress
from stream_app.wording import printable

# Each is a module of this package with a function called `command`.
_COMMANDS = (
    "demo",
    "init",
    "inspect",
    "train",
    "evaluate",
    "states",
    "replay",
    "worker",
    "tail",
    "backfill",
    "resend",
    "forget",
    "rebuild",
    "worklist",
    "sample",
)

app = typer.Typer(
    help="Predict when each open case will finish, how it will end and whether it will miss its SLA.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _name in _COMMANDS:
    _command = import_module(f"stream_app.cli.{_name}").command
    app.command(_name, short_help=re.split(r"(?<=\.)\s", _command.__doc__)[0])(_command)


@app.callback()
def _start() -> None:
    show_progress()


def main() -> None:
    try:
        app()
    except (InputError, ServiceError) as error:
        print(f"casecast: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
