"""Reports: single HTML files that need no network and run no script."""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from stream_app.errors import InputError
from stream_app.process.times import to_datetime
from stream_app.wording import span


def render(template: str, **context: Any) -> str:
    """`template` is a file in `templates/` that extends `base.html`. Every value is escaped."""
    return _environment().get_template(template).render(version=version("casecast"), **context)


def check_report_path(report: Path | None, *inputs: Path | None) -> None:
    """Before any long work: the page must have somewhere to go, and must not replace an input."""
    if report is None:
        return
    if report.is_dir() or not report.parent.is_dir():
        raise InputError(f"{report}: expected the name of a file in a folder that exists")
    if report.exists() and any(path and path.exists() and report.samefile(path) for path in inputs):
        raise InputError(f"{report}: the report would overwrite an input; name another file")


def write_page(path: Path, page: str) -> None:
    try:
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: cannot write the report: {error.strerror}") from None


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": lambda number: f"{number:,.0f}",
        "percent": lambda share: "<1%" if 0 < share < 0.005 else f"{share:.0%}",
        "span": span,
        "date": lambda millis: f"{to_datetime(millis):%Y-%m-%d}",
    }
    return environment
