"""`casecast worker` as a child process."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.rig.children import Program, Streams, start
from benchmarks.rig.usage import Usage, usage
from deploy.services import free_port

CASECAST = (sys.executable, "-c", "from stream_app.cli.main import main; main()")

_open = build_opener(ProxyHandler({})).open


class WorkerProcess:
    def __init__(
        self, program: Program, arguments: Sequence[str], folder: Path, variables: Mapping[str, str] = {}
    ) -> None:
        self.port = free_port()
        self.address, self.log = f"127.0.0.1:{self.port}", folder / f"worker-{self.port}.log"
        self.process = start(
            program, [*arguments, "--http", self.address], Streams(self.log, self.log), variables
        )

    @property
    def output(self) -> str:
        return self.log.read_text()

    @property
    def usage(self) -> Usage:
        return usage(self.process.pid)

    def get(self, path: str) -> str | None:
        """None unless it answers with success."""
        return self._ask(path)[1]

    def status(self, path: str) -> int | None:
        return self._ask(path)[0]

    def is_ready(self) -> bool:
        self.check_alive()
        return self.status("/readyz") == 200

    def metrics(self) -> Counter[str]:
        """Each sample by its name, summed over its labels."""
        totals = Counter[str]()
        for family in text_string_to_metric_families(self.get("/metrics") or ""):
            for sample in family.samples:
                totals[sample.name] += sample.value
        return totals

    def check_alive(self) -> None:
        if (status := self.process.poll()) is not None:
            raise RuntimeError(f"a worker ended with status {status}:\n{self.output[-4000:]}")

    def stop(self) -> None:
        self.process.terminate()
        if self.process.wait(60):
            self.check_alive()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _ask(self, path: str) -> tuple[int | None, str | None]:
        try:
            with _open(f"http://{self.address}{path}", timeout=10) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, None
        except (OSError, HTTPException):
            return None, None
