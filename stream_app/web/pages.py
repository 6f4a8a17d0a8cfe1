"""The worklist's HTML. Every value is escaped, and the pages work without their script."""

from datetime import datetime
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from stream_app.forecast.model import Model
from stream_app.process.times import to_datetime
from stream_app.web.timeline import Timeline
from stream_app.wording import printable, span

_ASSETS = {
    # The reports' stylesheet comes first, so that the two look alike.
    "worklist.css": ("text/css", "reports/templates/style.css", "web/static/worklist.css"),
    "worklist.js": ("text/javascript", "web/static/worklist.js"),
    "icon.svg": ("image/svg+xml", "web/static/icon.svg"),
}


class Pages:
    def __init__(self, model: Model) -> None:
        self._zone = model.process.zone
        self._environment = Environment(
            loader=PackageLoader("stream_app.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals |= {"model": model, "process": model.process, "timeline": Timeline.of}
        self._environment.filters |= {
            # A replay's events, and those of a producer whose clock is fast, can lie just ahead of now.
            "ago": lambda time, now: _relative(min(time, now), now),
            "count": "{:,}".format,
            "chance": _chance,
            "instant": to_datetime,
            "printable": printable,
            "query": _query_string,
            "relative": _relative,
            "span": span,
            "value": self._value,
            "when": self._when,
        }
        for template in self._environment.list_templates():  # now, rather than on the first reader's time
            self._environment.get_template(template)

    def respond(self, template: str, status: int = 200, **context: Any) -> web.Response:
        html = self._environment.get_template(template).render(**context)
        return web.Response(text=html, status=status, content_type="text/html")

    def _when(self, time: datetime, now: datetime | None = None) -> str:
        """Such as "Tue 5 Mar, 14:30", in the process's zone. The year is left out if it is that of `now`."""
        local = time.astimezone(self._zone)
        year = "" if now and now.astimezone(self._zone).year == local.year else f" {local.year}"
        return f"{local:%a} {local.day} {local:%b}{year}, {local:%H:%M}"

    def _value(self, value: str | float | datetime) -> str:
        if isinstance(value, datetime):
            return self._when(value)
        return value if isinstance(value, str) else f"{value:,.12g}"


def asset_routes() -> list[web.RouteDef]:
    return [_asset_route(name, *parts) for name, parts in _ASSETS.items()]


def _asset_route(name: str, content_type: str, *sources: str) -> web.RouteDef:
    text = "".join(files("stream_app").joinpath(source).read_text("utf-8") for source in sources)

    async def send(request: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers={"Cache-Control": "max-age=300"})

    return web.get(f"/static/{name}", send)


def _chance(probability: float) -> str:
    """Only what is certain reads 0% or 100%."""
    if 0 < probability < 0.01 or 0.99 < probability < 1:
        return "<1%" if probability < 0.5 else ">99%"
    return f"{int(100 * probability + 0.5)}%"


def _relative(time: datetime, now: datetime) -> str:
    seconds = (time - now).total_seconds()
    if abs(seconds) < 10:
        return "just now"
    return f"in {span(seconds)}" if seconds > 0 else f"{span(-seconds)} ago"


def _query_string(parameters: list[tuple[str, str]], **changes: object) -> str:
    """The parameters with some replaced, or removed by None. Any change leads back to the first page."""
    kept = [(name, value) for name, value in parameters if value and name not in (*changes, "after")]
    return "?" + urlencode([*kept, *((name, str(value)) for name, value in changes.items() if value)])
