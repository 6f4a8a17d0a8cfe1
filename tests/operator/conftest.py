import asyncio
import threading

import pytest
from aiohttp import web

from stream_app.forecast.bundle import load_bundle
from stream_app.web.access import Access
from stream_app.web.time_share import TimeShare
from stream_app.web.worklist import Worklist
from tests.operator.cases import early_invoices, values_of
from tests.operator.client import Client


@pytest.fixture(scope="session")
def root(pytestconfig):
    return pytestconfig.rootpath


@pytest.fixture(scope="session")
def model(root):
    return load_bundle(root / "models" / "sample-auto")


@pytest.fixture(scope="session")
def invoice_rows():
    return early_invoices()


@pytest.fixture(scope="session")
def invoice_events(invoice_rows, model):
    return values_of(invoice_rows, model)


@pytest.fixture(scope="module")
def serve():
    """Serves the worklist of some `Cases` on loopback, as though it were bound to `host`."""
    loop, runners = asyncio.new_event_loop(), []
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def start(cases, host="127.0.0.1", token=None):
        app = web.Application()
        app.add_routes(Worklist(cases.index, cases.model, Access(host, token), TimeShare()).routes())
        runners.append(runner := web.AppRunner(app, shutdown_timeout=1))
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        return Client(runner.addresses[0][1])

    yield lambda cases, **access: asyncio.run_coroutine_threadsafe(start(cases, **access), loop).result()
    for runner in runners:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
