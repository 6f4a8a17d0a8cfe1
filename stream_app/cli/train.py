"""`casecast train`"""

from pathlib import Path
from typing import Annotated

import typer

from stream_app.cli.options import LogPath, Name, ProcessPath, opened_log


def command(
    log: LogPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the bundle to.")],
    process: ProcessPath = None,
    predictor: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="auto, average, boosted, aets, "
            "random-forest, gradient-boosting, bagging, knn, lasso or linear.",
        ),
    ] = "auto",
    outcome_predictor: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="boosted (the default), average, random-forest, knn, svm or naive-bayes."
        ),
    ] = None,
    search: Annotated[
        bool, typer.Option("--search", help="Search the predictor's settings; slower.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="The same seed gives the same model.")] = 0,
    name: Name = None,
) -> None:
    """Learn from a log, and write a model bundle."""
    from stream_app.analysis.leaks import refuse_leaks
    from stream_app.forecast.bundle import check_destination, save_bundle
    from stream_app.training.summary import summary
    from stream_app.training.train import train

    check_destination(out)
    definition, events = opened_log(log, process)
    refuse_leaks(events, definition)
    options = {"search": True} if search else {}
    model = train(events, definition, predictor, outcome_predictor, seed, options=options).renamed(name)
    save_bundle(model, out)
    typer.echo(summary(model))
    typer.echo(f"Wrote {model.version} to {out}")
