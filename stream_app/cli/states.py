"""`casecast states`"""

from typing import Annotated

import typer

from stream_app.cli.options import ModelPath, opened_model


def command(
    model: ModelPath,
    dot: Annotated[bool, typer.Option("--dot", help="Print Graphviz's DOT instead of JSON.")] = False,
) -> None:
    """Print a model's transition system."""
    from stream_app.process.system_file import to_dot, to_json

    system = opened_model(model, None).system
    typer.echo(to_dot(system) if dot else to_json(system))
