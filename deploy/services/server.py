"""A server as a child process, with its files in one folder."""

import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
_START_SECONDS = 120


class MissingProgram(RuntimeError):
    """A program that a server needs is not on this machine."""


def program(name: str, package: str) -> str:
    if path := shutil.which(name):
        return path
    raise MissingProgram(f"{name} is not installed (Debian package {package})")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


class Server:
    """`start` returns once the server answers. A later `start` finds the same port and data."""

    ready_line: str
    process: subprocess.Popen

    def __init__(self, folder: Path, port: int | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.port = port or free_port()
        self.log = self.folder / "server.log"

    def command(self) -> list[str]:
        raise NotImplementedError

    def start(self, detached: bool = False) -> Self:
        command = self.command()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=detached
            )
        deadline = time.monotonic() + _START_SECONDS
        while self.ready_line not in self.log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log.read_text()[-2000:]}")
            time.sleep(0.02)
        return self

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.kill()
