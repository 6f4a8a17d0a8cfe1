"""Child processes: a program, or a function forked from a process that has already imported Casecast.

Forking spares each of a test's many workers two seconds of imports. It shares memory, so measure no fork.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Program = Sequence[str] | Callable[[], None]

_ROOT = Path(__file__).parents[2]
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["stream_app.cli.main", "stream_app.streaming.app", "stream_app.forecast.bundle"]
)


class Streams(NamedTuple):
    """Output is appended, so that both kinds can go to one file."""

    stdout: Path
    stderr: Path
    stdin: Path = Path(os.devnull)


class Fork:
    """As much of `subprocess.Popen` as is needed."""

    def __init__(self, *details: object) -> None:
        self._process = _FORKS.Process(target=_run, args=details, daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def poll(self) -> int | None:
        return self._process.exitcode

    def wait(self, timeout: float | None = None) -> int:
        self._process.join(timeout)
        if (status := self.poll()) is None:
            raise TimeoutError(f"process {self.pid} did not end in {timeout} s")
        return status

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


def start(
    program: Program, arguments: Sequence[str], streams: Streams, variables: Mapping[str, str] = {}
) -> subprocess.Popen | Fork:
    """It runs the code of the checkout that this file is in, with no `CASECAST_*` but `variables`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CASECAST_")}
    environment = inherited | dict(variables)
    with streams.stdout.open("a") as out, streams.stderr.open("a") as err, streams.stdin.open() as given:
        if callable(program):
            return Fork(program, arguments, streams, environment)
        command = [*program, *arguments]
        return subprocess.Popen(command, cwd=_ROOT, env=environment, stdin=given, stdout=out, stderr=err)


def _run(
    main: Callable[[], None], arguments: list[str], streams: Streams, environment: dict[str, str]
) -> None:
    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.stdin = ["casecast", *arguments], streams.stdin.open()
    for stream, path in ((sys.stdout, streams.stdout), (sys.stderr, streams.stderr)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), stream.fileno())
    main()
