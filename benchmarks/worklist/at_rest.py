"""How quickly a worker that is keeping up answers."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from itertools import islice
from statistics import median

from benchmarks.rig.workers import WorkerProcess

_REQUESTS = 50
_EXPORTED_ROWS = 50_000


@contextmanager
def _answer(server: WorkerProcess, path: str) -> Iterator[HTTPResponse]:
    """However long it takes."""
    with closing(HTTPConnection(server.address)) as connection:
        connection.request("GET", path)
        with connection.getresponse() as response:
            if response.status != 200:
                raise RuntimeError(f"{path}: status {response.status}\n{response.read().decode()}")
            yield response


def answer_seconds(server: WorkerProcess, path: str) -> float:
    started = time.perf_counter()
    with _answer(server, path) as response:
        response.read()
    return time.perf_counter() - started


def milliseconds(seconds: list[float]) -> list[str]:
    return [f"{1000 * pick(seconds):.0f} ms" for pick in (median, max)]


def answer_times(worker: WorkerProcess) -> list[list[str]]:
    paths = {
        "The first page": "/",
        "The first page, as JSON": "/api/cases",
        "A page in the middle": f"/?after=0:{_middle_rank(worker)}:INV",
        "A search for an id": "/?q=INV-0000007",
        "A case's page": "/case?id=INV-0000007",
    }
    return [
        [title, *milliseconds([answer_seconds(worker, path) for _ in range(_REQUESTS)])]
        for title, path in paths.items()
    ]


def searched_in_a_request(worker: WorkerProcess) -> str:
    page = json.loads(worker.get("/api/cases?q=nowhere"))
    return f"{int(page['next'].partition(':')[0]):,} cases" if page["next"] else "every case"


def export_speed(worker: WorkerProcess) -> str:
    started = time.perf_counter()
    with _answer(worker, "/cases.csv?view=all") as response:
        began = time.perf_counter()
        rate = sum(1 for _ in islice(response, _EXPORTED_ROWS)) / (time.perf_counter() - began)
    return f"begins after {began - started:.1f} s, and then gives {round(rate, -2):,.0f} rows a second"


def _middle_rank(worker: WorkerProcess) -> str:
    """That of the first cases on track, which follow all those at risk."""
    return json.loads(worker.get("/api/cases?view=on_track"))["next"].split(":")[1]
