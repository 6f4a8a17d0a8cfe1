"""`casecast evaluate`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from stream_app.cli.options import LogPath, ProcessPath, opened_log
from stream_app.progress import note


def command(
    log: LogPath,
    process: ProcessPath = None,
    predictor: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="One that `train` knows; repeat it to compare. Default: auto."),
    ] = None,
    outcome_predictor: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Likewise for the outcome. Default: boosted.")
    ] = None,
    protocol: Annotated[
        Literal["strict", "holdout", "aets"],
        typer.Option(help="strict learns nothing from the test period; the others match published figures."),
    ] = "strict",
    search: Annotated[
        bool, typer.Option("--search", help="Search the predictors' settings; slower.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="For training and for random splits.")] = 0,
    json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with the curves and the errors by state and prefix.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write an HTML page with plots.")
    ] = None,
) -> None:
    """Compare predictors with baselines on later cases, and backtest their alerts."""
    import msgspec

    from stream_app.analysis.leaks import refuse_leaks
    from stream_app.reports.evaluation import evaluation_page
    from stream_app.reports.evaluation_text import evaluation_text
    from stream_app.reports.page import check_report_path, write_page
    from stream_app.training.evaluation.run import evaluate

    check_report_path(report, log, process)
    definition, events = opened_log(log, process)
    refuse_leaks(events, definition)
    options = {"search": True} if search else {}
    found = evaluate(
        events, definition, predictor or ["auto"], protocol, outcome_predictor or (), seed, options
    )
    typer.echo(msgspec.json.format(msgspec.json.encode(found)) if json else evaluation_text(found))
    if report:
        write_page(report, evaluation_page(found, log.name))
        note(f"Wrote {report}")
