"""Giving a running contender a backlog, and waiting for its answers."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.rig.deployment import Deployment
from benchmarks.rig.waiting import until
from benchmarks.rig.workers import WorkerProcess
from benchmarks.speed.fingerprints import WrongOutputError

WORKER_OPTIONS = "--clock", "replay", "--session-timeout", "60s"
"""The timeout outlasts a pause."""

_PATIENCE_SECONDS = 300


@contextmanager
def paused(child: WorkerProcess) -> Iterator[None]:
    child.process.send_signal(signal.SIGSTOP)
    yield
    child.process.send_signal(signal.SIGCONT)


def await_published(deployment: Deployment, records: int, role: str = "predictions") -> None:
    """Exactly that many."""

    def is_reached() -> bool:
        deployment.workers[0].check_alive()
        if (found := sum(deployment.ends(role))) > records:
            raise WrongOutputError(f"expected {records:,} {role}, found {found:,}")
        return found == records

    until(is_reached, f"{records:,} {role}", _PATIENCE_SECONDS, pause=0.025)
