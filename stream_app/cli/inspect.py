"""`casecast inspect`"""

from pathlib import Path
from typing import Annotated

import typer

from stream_app.cli.options import LogPath, ProcessPath, opened_log
from stream_app.progress import note


def command(
    log: LogPath,
    process: ProcessPath = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with every rejected row.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="F.html", help="Also write an HTML page with the process map.")
    ] = None,
) -> None:
    """Show what is in a log: its size, its paths and where its time goes."""
    import msgspec

    from stream_app.analysis.inspection import inspect_log
    from stream_app.reports.inspection import inspection_page
    from stream_app.reports.inspection_text import inspection_text
    from stream_app.reports.page import check_report_path, write_page

    check_report_path(report, log, process)
    definition, events = opened_log(log, process)
    found = inspect_log(events, definition)
    typer.echo(msgspec.json.format(msgspec.json.encode(found)) if json else inspection_text(found))
    if report:
        write_page(report, inspection_page(found, log.name))
        note(f"Wrote {report}")
