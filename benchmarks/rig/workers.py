"""`casecast worker` as a child process."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from benchmarks.rig.usage import Usage, usage
from deploy.services import free_port

CASECAST = (sys.executable, "-c", "from stream_app.cli.main import main; main()")

_ROOT = Path(__file__).parents[2]
_open = build_opener(ProxyHandler({})).open


class WorkerProcess:
    """It runs the code of the checkout that this file is in, and ignores `CASECAST_*` variables."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        self.address = f"127.0.0.1:{free_port()}"
        self.log = folder / f"worker-{self.address.rpartition(':')[2]}.log"
        environment = {name: value for name, value in os.environ.items() if not name.startswith("CASECAST_")}
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--http", self.address], cwd=_ROOT, env=environment, stdout=log, stderr=log
            )

    @property
    def usage(self) -> Usage:
        return usage(self.process.pid)

    def get(self, path: str) -> str | None:
        """None unless it answers with success."""
        try:
            with _open(f"http://{self.address}{path}", timeout=10) as response:
                return response.read().decode()
        except (OSError, HTTPException):
            return None

    def is_ready(self) -> bool:
        self.check_alive()
        return self.get("/readyz") is not None

    def metrics(self) -> Counter[str]:
        """Each sample by its name, summed over its labels."""
        totals = Counter[str]()
        for family in text_string_to_metric_families(self.get("/metrics") or ""):
            for sample in family.samples:
                totals[sample.name] += sample.value
        return totals

    def check_alive(self) -> None:
        if (status := self.process.poll()) is not None:
            raise RuntimeError(f"a worker ended with status {status}:\n{self.log.read_text()[-4000:]}")

    def stop(self) -> None:
        self.process.terminate()
        if self.process.wait(60):
            self.check_alive()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
