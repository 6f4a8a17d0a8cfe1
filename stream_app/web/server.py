"""Serving the worklist by itself, outside a worker."""

import secrets
import socket
import sys

from aiohttp import web

from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.store.case_index import CaseIndex
from stream_app.web.access import Access
from stream_app.web.time_share import TimeShare
from stream_app.web.worklist import Worklist


def serve(
    index: CaseIndex, model: Model, host: str = "127.0.0.1", port: int = 6066, token: str | None = None
) -> None:
    """Until interrupted. Beyond loopback and without a token, it makes one up and prints it in the link."""
    access, fragment = Access(host, token), ""
    if not access.is_offered:
        access = Access(host, secrets.token_hex(16))
        fragment = f"#token={access.token}"
    app = web.Application()
    app.add_routes([*Worklist(index, model, access, TimeShare()).routes(), web.get("/healthz", _healthz)])
    with _listener(host, port) as listener:
        name = "127.0.0.1" if host == "0.0.0.0" else f"[{host}]" if ":" in host else host
        print(f"The worklist is at http://{name}:{listener.getsockname()[1]}/{fragment}", file=sys.stderr)
        web.run_app(app, sock=listener, print=None, access_log=None, shutdown_timeout=1)


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"--http: cannot listen on {host}:{port}: {error.strerror}") from None


async def _healthz(request: web.Request) -> web.Response:
    return web.Response(text="ok\n")
