"""The Faust app around a worker: its agent, its HTTP server, and how it starts and ends."""

import asyncio
import gc
import os
import signal
import threading
import time
from collections.abc import AsyncIterable, Awaitable
from typing import Any

from stream_app.engine.engine import Engine
from stream_app.errors import ServiceError
from stream_app.process.event import Event
from stream_app.store.memory import MemoryStore
from stream_app.store.runner import Runner
from stream_app.streaming.cluster import client_id, group_of
from stream_app.streaming.fetch import Fetch
from stream_app.streaming.http_routes import http_routes
from stream_app.streaming.internals import WholeFetchApp
from stream_app.streaming.settings import WorkerSettings
from stream_app.streaming.worker import Worker, log

_DRAIN_SECONDS, _LEAVE_SECONDS, _EXIT_SECONDS = 3, 2, 5.5
_COLLECT_EVERY_SECONDS = 20
_MEGABYTE = 1 << 20


def run_worker(engine: Engine, settings: WorkerSettings) -> None:
    """Returns after SIGTERM or SIGINT, and raises whatever else ends the worker."""
    worker = Worker(engine, settings)
    _warm_up(engine)
    # Not asyncio.run, which would wait for every task and thread that a dead server holds up.
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    _collect_garbage(loop)
    loop.run_until_complete(_serve(worker))


def _warm_up(engine: Engine) -> None:
    """Load the compiled code before any partition waits for it, and spare the collector what stays."""
    Runner(engine, MemoryStore()).step([Event("case", "activity", int(time.time() * 1000))])
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)


def _collect_garbage(loop: asyncio.AbstractEventLoop) -> None:
    """The thresholds suit large batches. With small ones, the clients' cycles would pile up for minutes."""
    gc.collect()
    loop.call_later(_COLLECT_EVERY_SECONDS, _collect_garbage, loop)


async def _serve(worker: Worker) -> None:
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[BaseException | None] = loop.create_future()

    def end(error: BaseException | None = None) -> None:
        if not ended.done():
            ended.set_result(error)

    for stop_signal in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(stop_signal, end)
    app = _app(worker)

    @app.agent(app.topic(worker.topics["events"].name, acks=False))
    async def forecast(fetches: AsyncIterable[Fetch]) -> None:
        try:
            async for fetch in fetches:
                await worker.take(fetch)
        except Exception as error:  # Faust would restart the agent, and go on as if nothing had happened
            end(error)

    running = asyncio.create_task(_run(app, worker))
    running.add_done_callback(lambda task: end(task.exception()))
    error = await ended
    await _shut_down(app, worker, failed=error is not None)
    if error:
        raise error


def _app(worker: Worker) -> WholeFetchApp:
    host, port = worker.settings.http
    group = group_of(worker.engine.model.process)
    app = WholeFetchApp(
        group, _consumer_options(worker.settings), worker.cursor, web_bind=host, web_port=port
    )
    app.web.web_app.add_routes(http_routes(worker))

    @app.on_partitions_revoked.connect
    async def finish_batch(*_: Any, **__: Any) -> None:
        await _within(min(_DRAIN_SECONDS, worker.settings.session_timeout / 2000), worker.pause())

    return app


def _consumer_options(settings: WorkerSettings) -> dict[str, Any]:
    return settings.kafka.client_options | {
        "client_id": client_id(settings.clock),
        "enable_auto_commit": False,
        "auto_offset_reset": "none",
        "isolation_level": "read_committed",
        "session_timeout_ms": settings.session_timeout,
        "heartbeat_interval_ms": min(1000, settings.session_timeout // 6),
        "request_timeout_ms": settings.session_timeout + 5000,
        "metadata_max_age_ms": 5000,
        "fetch_max_wait_ms": 200,
        "max_partition_fetch_bytes": 4 * _MEGABYTE,
        "fetch_max_bytes": 8 * _MEGABYTE,
    }


async def _run(app: WholeFetchApp, worker: Worker) -> None:
    host, port = worker.settings.http
    try:
        with worker.settings.kafka.explained():
            await worker.start(app.commit_offsets)
            await app.start()
    except OSError as error:
        raise ServiceError(f"cannot listen on {host}:{port}: {error.strerror}; see --http") from None
    model = worker.engine.model
    log.info("Serving %s with a %s clock; HTTP on %s:%d", model.version, worker.settings.clock, host, port)
    await app.wait_until_stopped()


async def _shut_down(app: WholeFetchApp, worker: Worker, failed: bool) -> None:
    # Nothing is lost by ending at any moment, so no server that hangs may delay the end.
    deadline = threading.Timer(_EXIT_SECONDS, os._exit, [int(failed)])
    deadline.daemon = True
    deadline.start()
    await _within(_DRAIN_SECONDS, worker.drain())
    await _within(_LEAVE_SECONDS, asyncio.gather(app.stop(), worker.stop(), return_exceptions=True))


async def _within(seconds: float, work: Awaitable[object]) -> None:
    await asyncio.wait([asyncio.ensure_future(work)], timeout=seconds)
