"""Who takes part, and the environment that each runs in."""

import subprocess
import sys
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.speed.workloads import CACHE, ROOT

Duty = Literal["forecast", "ignore ticks", "copy"]
"""The whole job; the job without re-scoring a case until its next event; or publishing the events again."""

QUIX, BYTEWAX = "quixstreams==3.28.1", "bytewax[kafka]==0.21.1"


class Contender(NamedTuple):
    title: str
    module: str | None
    """In `peers`. None for `casecast worker`."""
    requirement: str | None = None
    duty: Duty = "forecast"
    per_event: bool = False
    """Too slow for a whole log."""

    def command(self) -> list[str]:
        python = _environment(self.requirement) if self.requirement else sys.executable
        return [str(python), "-m", f"benchmarks.speed.peers.{self.module}"]


CONTENDERS = {
    "casecast": Contender("Casecast", None),
    "bytewax": Contender("Bytewax, batched", "bytewax_batched", BYTEWAX),
    "quix": Contender("Quix Streams, batched", "quix_batched", QUIX),
    "bytewax-keyed": Contender("Bytewax, per case", "bytewax_keyed", BYTEWAX, "ignore ticks", True),
    "quix-keyed": Contender("Quix Streams, per case", "quix_keyed", QUIX, "ignore ticks", True),
    "faust": Contender("Faust and Redis, per event", "faust_agent", per_event=True),
    "pass-through": Contender("aiokafka pass-through", "pass_through", duty="copy"),
}


def _environment(requirement: str) -> Path:
    """The framework, with this checkout as a library. The framework chooses its own Kafka client."""
    folder = CACHE / requirement.partition("=")[0].partition("[")[0]
    python, installed = folder / "bin" / "python", folder / "installed"
    pins = [pin for pin in (ROOT / "constraints.txt").read_text().splitlines() if "confluent" not in pin]
    wanted = "\n".join([requirement, *pins])
    if not installed.exists() or installed.read_text() != wanted:
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
        install = ["pip", "install", "--python", python, "--constraint", "-", requirement, "--editable", ROOT]
        subprocess.run([*uv, *install], input="\n".join(pins), text=True, check=True)
        installed.write_text(wanted)
    return python
