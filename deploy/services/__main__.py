"""`python -m deploy.services start|stop|fetch`: Kafka and Redis on fixed ports, with data in .services/."""

import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from deploy.services.kafka_server import Kafka, jars
from deploy.services.redis_server import Redis
from deploy.services.server import MissingProgram, Server

_FOLDER = Path(__file__).parents[2] / ".services"


def _servers() -> tuple[Kafka, Redis]:
    kafka = Kafka(_FOLDER / "kafka", 19092, long_lived=True)
    return kafka, Redis(_FOLDER / "redis", 16379, {"appendonly": "yes", "set-proc-title": "no"})


def _running(server: Server) -> int | None:
    """The server's process id. One that has since passed to another program does not count."""
    pid_file = server.folder / "pid"
    if not pid_file.exists():
        return None
    pid = pid_file.read_text()
    command = subprocess.run(["ps", "-ww", "-o", "args=", "-p", pid], capture_output=True, text=True).stdout
    return int(pid) if str(server.folder) in command else None


def start() -> None:
    kafka, redis = _servers()
    for server in (redis, kafka):
        if not _running(server):
            (server.folder / "pid").write_text(str(server.start(detached=True).process.pid))
    print(f"Kafka is on {kafka.address}, Redis on {redis.url}")


def stop() -> None:
    for server in _servers():
        if pid := _running(server):
            os.kill(pid, signal.SIGTERM)
        while _running(server):
            time.sleep(0.1)


if __name__ == "__main__":
    actions = {"start": start, "stop": stop, "fetch": jars}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    try:
        actions[parser.parse_args().action]()
    except (MissingProgram, RuntimeError) as error:
        sys.exit(str(error))
