"""Progress of long work, on standard error. Silent until the command line turns it on."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PLAIN_LINE_EVERY_SECONDS = 5.0
_shown = ContextVar("progress_shown", default=False)
_said: set[str] = set()

Advance = Callable[[int], None]


def show_progress() -> None:
    _shown.set(True)


def note(message: str) -> None:
    """Tell a command-line user something that is not a result."""
    if _shown.get():
        print(message, file=sys.stderr, flush=True)


def note_once(message: str) -> None:
    if message not in _said:
        _said.add(message)
        note(message)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """Show a piece of work while it runs. Yields a function to call with each amount done."""
    if not _shown.get():
        yield lambda amount: None
    elif sys.stderr.isatty():
        yield from _bar(description, total)
    else:
        yield _lines(description, total)


def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(row, amount)


def _lines(description: str, total: int | None) -> Advance:
    note_once(description)
    done, reported = 0, time.monotonic()

    def advance(amount: int) -> None:
        nonlocal done, reported
        done += amount
        if time.monotonic() - reported >= _PLAIN_LINE_EVERY_SECONDS:
            reported = time.monotonic()
            note(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))

    return advance
