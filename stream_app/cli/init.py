"""`casecast init`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from stream_app.cli.options import LogPath


def _column(holds: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of {holds}.")


def command(
    log: LogPath,
    case: Annotated[str | None, _column("case ids")] = None,
    activity: Annotated[list[str] | None, _column("activities; repeat it to join several")] = None,
    timestamp: Annotated[str | None, _column("event times, or of end times beside --start")] = None,
    start: Annotated[str | None, _column("start times")] = None,
    lifecycle: Annotated[str | None, _column("transitions such as start and complete")] = None,
    timezone: Annotated[str, typer.Option(help="The zone of times without an offset.")] = "UTC",
    time_format: Annotated[str | None, typer.Option(help='Such as "%d/%m/%Y %H:%M".')] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252, if not UTF-8.")] = None,
    decimal: Annotated[str | None, typer.Option(help='The decimal mark, "." or ",".')] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet; by default the longest.")] = None,
    case_table: Annotated[
        Path | None, typer.Option(help="A file with one row of attributes per case.")
    ] = None,
) -> None:
    """Print a commented process file proposed from a log.

    The options are for what Casecast cannot tell from the file, or tells wrongly.
    """
    from stream_app.analysis.proposal import propose
    from stream_app.analysis.proposal_text import process_file_text

    columns = {
        "case": case,
        "activity": activity,
        "timestamp": timestamp,
        "start": start,
        "lifecycle": lifecycle,
    }
    spelling = {"time_format": time_format, "encoding": encoding, "decimal": decimal, "sheet": sheet}
    proposal = propose(log, timezone, case_table, **columns, **spelling)
    # TOML is UTF-8 whatever the terminal's encoding.
    typer.echo(process_file_text(proposal).encode(), nl=False)
