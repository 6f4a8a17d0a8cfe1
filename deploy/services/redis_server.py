"""Redis, from the `redis-server` on the path."""

from collections.abc import Mapping
from pathlib import Path

from deploy.services.server import HOST, Server, program

_DEFAULTS = {"save": "", "appendonly": "no", "maxmemory-policy": "noeviction"}


class Redis(Server):
    """`settings` are those of redis.conf. Nothing is kept on disk unless they say so."""

    ready_line = "Ready to accept connections"

    def __init__(self, folder: Path, port: int | None = None, settings: Mapping[str, object] = {}) -> None:
        super().__init__(folder, port)
        self.url = f"redis://{HOST}:{self.port}"
        self.settings = {"bind": HOST, "port": self.port, "dir": self.folder, **_DEFAULTS, **settings}

    def command(self) -> list[str]:
        options = [word for name, value in self.settings.items() for word in (f"--{name}", str(value))]
        return [program("redis-server", "redis-server"), *options]
