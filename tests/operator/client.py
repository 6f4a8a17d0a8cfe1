"""HTTP as it is sent: no proxy, no redirects, and no exception for a status."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Client(NamedTuple):
    port: int

    def url(self, path="/", **parameters):
        return f"http://127.0.0.1:{self.port}{_target(path, parameters)}"

    def get(self, path, headers=(), **parameters):
        return self._ask("GET", _target(path, parameters), None, dict(headers))

    def post(self, path, **fields):
        return self._ask(
            "POST", path, urlencode(fields), {"Content-Type": "application/x-www-form-urlencoded"}
        )

    def cases(self, **parameters):
        """Of every page."""
        found, after = [], ""
        while after is not None:
            page = self.get("/api/cases", after=after, **parameters).json
            found, after = found + page["cases"], page["next"]
        return found

    def ids(self, **parameters):
        return [case["case_id"] for case in self.cases(**parameters)]

    def _ask(self, method, target, body, headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, target, body, headers)
            response = connection.getresponse()
            return Answer(response.status, dict(response.headers), response.read())


def _target(path, parameters):
    return f"{path}?{urlencode(parameters, doseq=True)}" if parameters else path
