"""Readers share the worker's one thread with the stream, and the stream comes first."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stream_app.errors import ServiceError

SHARE = 0.02
_BURST_SECONDS = 0.1
_LARGEST_CHARGE_SECONDS = 0.2
_LONGEST_QUEUE = 64
_NAP_SECONDS = 0.05


class TimeShare:
    """While the worker is behind its input, all readers together get `SHARE` of the time, after a burst."""

    def __init__(self, is_behind: Callable[[], bool] = lambda: False) -> None:
        self._is_behind = is_behind
        self._paid_at = time.monotonic()  # when the work done so far will have been earned
        self._lock = asyncio.Lock()
        self._waiting = 0

    async def turn(self) -> None:
        """Returns when the caller may work for a few milliseconds."""
        if self._waiting >= _LONGEST_QUEUE:
            raise ServiceError("this worker is catching up with its events; try again, or ask another")
        self._waiting += 1
        try:
            async with self._lock:
                while self._is_behind() and self._paid_at - time.monotonic() > _BURST_SECONDS / SHARE:
                    await asyncio.sleep(_NAP_SECONDS)
        finally:
            self._waiting -= 1

    async def next_turn(self) -> None:
        """The same, after all else that is ready has run."""
        await asyncio.sleep(0)
        await self.turn()

    @contextmanager
    def charged(self) -> Iterator[None]:
        """For the work of a turn, which does not await."""
        started = time.monotonic()
        try:
            yield
        finally:
            # Capped, or a single wait for a Redis that hangs would shut readers out for minutes.
            spent = min(time.monotonic() - started, _LARGEST_CHARGE_SECONDS)
            owed = spent / SHARE if self._is_behind() else 0
            self._paid_at = max(self._paid_at, started) + owed
