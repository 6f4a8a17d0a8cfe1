"""The worklist's routes: the pages, the JSON API behind them, and the export."""

import asyncio
from collections.abc import Awaitable, Callable

import msgspec
from aiohttp import web

from stream_app.errors import InputError, ServiceError
from stream_app.forecast.model import Model
from stream_app.process.case import Case
from stream_app.process.times import to_datetime
from stream_app.store.case_index import CaseIndex
from stream_app.web.access import TOKEN_VARIABLE, Access
from stream_app.web.case_view import CaseView, latest_events
from stream_app.web.export import Export
from stream_app.web.pages import Pages, asset_routes
from stream_app.web.query import VIEWS, Query
from stream_app.web.search import Search
from stream_app.web.summary import Summary
from stream_app.web.time_share import TimeShare

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_CONCURRENT_EXPORTS = 2
_SLOWEST_DOWNLOAD_SECONDS = 60


class _UnknownCaseError(LookupError):
    pass


_STATUSES = {InputError: 400, _UnknownCaseError: 404, ServiceError: 503}


class Worklist:
    def __init__(self, index: CaseIndex, model: Model, access: Access, share: TimeShare) -> None:
        self._index, self._model, self._access, self._share = index, model, access, share
        self._search, self._pages = Search(index, share), Pages(model)
        self._exports = asyncio.Semaphore(_CONCURRENT_EXPORTS)  # each holds every id of its view

    def routes(self) -> list[web.RouteDef]:
        handlers: dict[str, Handler] = {
            "/": self._list_page,
            "/case": self._case_page,  # by a parameter, since browsers would resolve an id such as ".."
            "/cases.csv": self._export,
            "/api/cases": self._list_json,
            r"/api/cases/{id:[\s\S]+}": self._case_json,
        }
        guarded = [web.get(path, self._guarded(handler)) for path, handler in handlers.items()]
        return [*guarded, web.post("/", self._sign_in), web.post("/case", self._sign_in), *asset_routes()]

    async def _list_page(self, request: web.Request) -> web.Response:
        query = self._query(request)
        page = await self._search.page(query)
        with self._share.charged():
            return self._pages.respond(
                "list.html",
                query=query,
                parameters=list(request.query.items()),
                summary=page.summary,
                cases=[self._view(case) for case in page.cases],
                exact=page.exact and self._view(page.exact),
                next=page.next,
            )

    async def _list_json(self, request: web.Request) -> web.Response:
        query = self._query(request)
        page = await self._search.page(query)
        with self._share.charged():
            summary = page.summary
            return _json(
                process=self._model.process.name,
                clock=summary.clock,
                complete_to=None if summary.complete_to is None else to_datetime(summary.complete_to),
                stale=summary.is_stale,
                counts={view: summary.count(view) for view in VIEWS},
                exact=page.exact and self._view(page.exact),
                cases=[self._view(case) for case in page.cases],
                next=page.next and str(page.next),
            )

    async def _case_page(self, request: web.Request) -> web.Response:
        with self._share.charged():
            case = self._case(request.query.get("id", ""))
            summary, events = Summary.of(self._index.overview()), latest_events(case)
            return self._pages.respond("case.html", case=self._view(case), events=events, summary=summary)

    async def _case_json(self, request: web.Request) -> web.Response:
        with self._share.charged():
            case = self._case(request.match_info["id"])
            return _json(**msgspec.structs.asdict(self._view(case)), events=latest_events(case))

    async def _export(self, request: web.Request) -> web.StreamResponse:
        query, export = self._query(request), Export(self._model)
        if self._exports.locked():
            raise ServiceError(f"{_CONCURRENT_EXPORTS} exports are running; try again when one has finished")
        name = f'attachment; filename="{self._model.process.name}-{query.view}.csv"'
        headers = _HEADERS | {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": name}
        response = web.StreamResponse(headers=headers)
        async with self._exports:
            try:
                async for cases in self._search.everything(query):
                    with self._share.charged():
                        rows = export.rows(map(self._view, cases))
                    if not response.prepared:
                        await response.prepare(request)
                        rows = export.header() + rows
                    await asyncio.wait_for(response.write(rows), _SLOWEST_DOWNLOAD_SECONDS)
            except (ServiceError, TimeoutError, ConnectionError):
                if not response.prepared:
                    raise
                if request.transport:  # a broken download must not pass for a short list
                    request.transport.abort()
        return response

    async def _sign_in(self, request: web.Request) -> web.Response:
        if not self._access.accepts(str((await request.post()).get("token", ""))):
            return self._refusal(request)
        # A relative address, so that it also holds behind a proxy that adds a prefix.
        response = web.Response(status=303, headers=_HEADERS | {"Location": f".{request.rel_url}"})
        self._access.remember(request, response)
        return response

    def _guarded(self, handler: Handler) -> Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            if not self._access.allows(request):
                return self._refusal(request)
            try:
                await self._share.turn()
                response = await handler(request)
            except (InputError, _UnknownCaseError, ServiceError) as error:
                status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
                return self._problem(request, status, str(error))
            if not response.prepared:
                response.headers.update(_HEADERS)
            return response

        return guarded

    def _refusal(self, request: web.Request) -> web.Response:
        if self._access.token is None:
            advice = f"set {TOKEN_VARIABLE} where Casecast runs"
            return self._problem(
                request, 403, f"case data is served beyond localhost only with a token: {advice}"
            )
        response = self._problem(request, 401, "expected the header `Authorization: Bearer TOKEN`")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    def _problem(self, request: web.Request, status: int, message: str) -> web.Response:
        if request.path.startswith("/api/"):
            response = _json(status, error=message)
        elif status == 401:
            response = self._pages.respond("sign_in.html", status, refused=request.method == "POST")
        else:
            response = self._pages.respond("problem.html", status, code=status, message=message)
        response.headers.update(_HEADERS)
        return response

    def _query(self, request: web.Request) -> Query:
        return Query.parse(request.query.items(), self._model.process)

    def _case(self, case_id: str) -> Case:
        if case := self._index.case(case_id):
            return case
        raise _UnknownCaseError(f"there is no case {case_id!r:.80}; closed cases are deleted after a while")

    def _view(self, case: Case) -> CaseView:
        return CaseView.of(case, self._model)


def _json(status: int = 200, /, **fields: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(fields), status=status, content_type="application/json")
