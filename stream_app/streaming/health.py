"""/healthz and /readyz."""

import time

from aiohttp import web

_READY_SECONDS = 5


class Health:
    """Progress is a turn of the worker's loop in which Kafka answered and nothing failed, busy or idle."""

    def __init__(self, stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        self._progressed = time.monotonic()
        self._obstacle: str | None = "starting"

    def progress(self) -> None:
        self._progressed, self._obstacle = time.monotonic(), None

    def held_up(self, obstacle: str) -> None:
        self._obstacle = obstacle

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._progressed

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self._healthz), web.get("/readyz", self._readyz)]

    async def _healthz(self, request: web.Request) -> web.Response:
        return self._answer(self.idle_seconds < self._stall_seconds)

    async def _readyz(self, request: web.Request) -> web.Response:
        return self._answer(self._obstacle is None and self.idle_seconds < _READY_SECONDS)

    def _answer(self, good: bool) -> web.Response:
        trouble = f"no progress for {self.idle_seconds:.0f} s: {self._obstacle or 'stuck in a batch'}"
        return web.Response(status=200 if good else 503, text="ok\n" if good else f"{trouble}\n")
