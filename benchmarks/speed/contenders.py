"""Who takes part, and the environment that each runs in."""

import subprocess
import sys
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.speed.workloads import CACHE, ROOT

_QUIX, _BYTEWAX = "quixstreams==3.28.1", "bytewax[kafka]==0.21.1"
_THEIR_CHOICE = ("confluent-kafka", "pydantic")


class Contender(NamedTuple):
    title: str
    form: Literal["worker", "batched", "per case", "copy"]
    module: str = ""
    """In `peers`."""
    requirement: str = ""

    def command(self) -> list[str]:
        python = _environment(self.requirement) if self.requirement else sys.executable
        return [str(python), "-m", f"benchmarks.speed.peers.{self.module}"]


CONTENDERS = {
    "casecast": Contender("Casecast", "worker"),
    "bytewax": Contender("Bytewax, batched", "batched", "bytewax_batched", _BYTEWAX),
    "quix": Contender("Quix Streams, batched", "batched", "quix_batched", _QUIX),
    "bytewax-keyed": Contender("Bytewax, per case", "per case", "bytewax_keyed", _BYTEWAX),
    "quix-keyed": Contender("Quix Streams, per case", "per case", "quix_keyed", _QUIX),
    "faust": Contender("Faust and Redis, per case", "per case", "faust_agent"),
    "pass-through": Contender("aiokafka pass-through", "copy", "pass_through"),
}


def of_form(*forms: str) -> list[str]:
    return [name for name, contender in CONTENDERS.items() if contender.form in forms]


def _environment(requirement: str) -> Path:
    """The framework, and what the engine needs at the product's own versions."""
    folder = CACHE / requirement.partition("=")[0].partition("[")[0]
    python, installed = folder / "bin" / "python", folder / "installed"
    constraints = (ROOT / "constraints.txt").read_text().splitlines()
    pins = "\n".join(pin for pin in constraints if not pin.startswith(_THEIR_CHOICE))
    if not installed.exists() or installed.read_text() != requirement + pins:
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
        wanted = [requirement, "--requirement", ROOT / "pyproject.toml", "--constraint", "-"]
        install = [*uv, "pip", "install", "--compile-bytecode", "--python", python]
        subprocess.run([*install, *wanted], input=pins, text=True, check=True)
        installed.write_text(requirement + pins)
    return python
