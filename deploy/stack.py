"""`python -m deploy.stack`: docker-compose.yml's stack without Docker or Grafana, on `make services`."""

import argparse
import json
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from deploy.services.server import HOST, MissingProgram, Server, program

_ROOT = Path(__file__).parents[1]
_CASECAST = str(Path(sys.executable).with_name("casecast"))
_FOLDER = _ROOT / ".services" / "stack"
_BROKER, _REDIS = f"{HOST}:19092", f"redis://{HOST}:16379"
_FIRST_WORKER_PORT, _PROMETHEUS_PORT = 6066, 9090


class Prometheus(Server):
    """With the project's alert rules, scraping workers on the given ports."""

    ready_line = "Server is ready to receive web requests"

    def __init__(
        self, folder: Path, workers: Sequence[int], port: int | None = None, every: str = "5s"
    ) -> None:
        super().__init__(folder, port)
        targets = [f"{HOST}:{worker}" for worker in workers]
        self._settings = {
            "global": {"scrape_interval": every, "evaluation_interval": "15s"},
            "rule_files": [str(_ROOT / "deploy" / "prometheus" / "rules.yml")],
            "scrape_configs": [{"job_name": "casecast", "static_configs": [{"targets": targets}]}],
        }

    def command(self) -> list[str]:
        (self.folder / "prometheus.yml").write_text(json.dumps(self._settings))
        return [
            program("prometheus", "prometheus"),
            f"--config.file={self.folder / 'prometheus.yml'}",
            f"--storage.tsdb.path={self.folder / 'data'}",
            f"--web.listen-address={HOST}:{self.port}",
        ]


def run(model: Path | None, workers: int, name: str | None) -> None:
    """Until interrupted, or until a part fails."""
    common = ["--model", str(model or _ROOT / "models" / "sample-auto"), "--broker", _BROKER]
    common += ["--name", name] if name else []
    ports = range(_FIRST_WORKER_PORT, _FIRST_WORKER_PORT + workers)
    worker = ["worker", *common, "--redis", _REDIS, "--clock", "live" if model else "replay"]
    commands = [[*worker, "--http", f"{HOST}:{port}"] for port in ports]
    _FOLDER.mkdir(parents=True, exist_ok=True)
    if not model:
        commands.append(["replay", str(_sample()), *common, "--speed", "7200", "--resume"])
    with ExitStack() as running:
        parts = [_start(command, running) for command in commands]
        print(f"The worklist will be at http://{HOST}:{ports[0]}/. Ctrl-C stops the stack.", file=sys.stderr)
        try:
            prometheus = Prometheus(_FOLDER / "prometheus", ports, _PROMETHEUS_PORT).start()
            running.callback(prometheus.stop)
            print(f"Prometheus is at http://{HOST}:{prometheus.port}/", file=sys.stderr)
        except MissingProgram as missing:
            print(f"Going on without Prometheus: {missing}", file=sys.stderr)
        while not any(part.poll() for part in parts):
            time.sleep(0.5)
        raise RuntimeError("A part of the stack has failed, so the rest was stopped")


def _sample() -> Path:
    path = _FOLDER / "invoices.csv"
    with path.open("wb") as log:
        subprocess.run([_CASECAST, "sample", "--cases", "20000", "--seed", "1"], stdout=log, check=True)
    return path


def _start(arguments: Sequence[str], running: ExitStack) -> subprocess.Popen[bytes]:
    part = running.enter_context(subprocess.Popen([_CASECAST, *arguments]))
    running.callback(part.terminate)
    return part


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="serve this bundle to live events, instead of the replay")
    parser.add_argument("--workers", type=int, default=2, choices=range(1, 7))
    parser.add_argument("--name", help="another name for the process, which starts it afresh")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            run(**vars(parser.parse_args()))
    except RuntimeError as error:
        sys.exit(str(error))
