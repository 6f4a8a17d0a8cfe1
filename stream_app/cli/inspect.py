"""`casecast inspect`"""

from pathlib import Path
from typing import Annotated

import typer

from stream_app.progress import note


def command(
    log: Annotated[
        Path, typer.Argument(help="A CSV, XES, Parquet, JSON Lines or xlsx file, gzipped or not.")
    ],
    process: Annotated[
        Path | None, typer.Option(help="A process file; by default what `init` proposes.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON, with every rejected row.")] = False,
    report: Annotated[Path | None, typer.Option(help="Also write an HTML page with the process map.")] = None,
) -> None:
    """Show what is in a log: its size, its paths and where its time goes."""
    import msgspec

    from stream_app.analysis.inspection import inspect_log
    from stream_app.analysis.opening import open_log
    from stream_app.process.process_file import read_process
    from stream_app.reports.inspection import inspection_page
    from stream_app.reports.inspection_text import inspection_text
    from stream_app.reports.page import check_report_path, write_page

    check_report_path(report, log, process)
    definition, events = open_log(log, read_process(process) if process else None)
    found = inspect_log(events, definition)
    typer.echo(msgspec.json.format(msgspec.json.encode(found)) if json else inspection_text(found))
    if report:
        write_page(report, inspection_page(found, log.name))
        note(f"Wrote {report}")
