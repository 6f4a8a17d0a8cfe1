"""`casecast tail`"""

import sys
from typing import Annotated, Literal

import typer

from stream_app.cli.connection import with_kafka
from stream_app.cli.options import ModelPath, Name, opened_model
from stream_app.streaming.kafka_connection import KafkaConnection


@with_kafka
def command(
    topic: Annotated[Literal["predictions", "alerts", "dead-letters"], typer.Argument(help="Which output.")],
    model: ModelPath,
    kafka: KafkaConnection,
    name: Name = None,
    from_start: Annotated[
        bool, typer.Option("--from-start", help="Begin at the oldest record, not at the latest few.")
    ] = False,
    follow: Annotated[bool, typer.Option(help="Wait for more records, or stop at the end.")] = True,
) -> None:
    """Follow an output topic: a table on a terminal, JSON lines in a pipe."""
    from stream_app.streaming.tail import heading, row, tail

    batches = tail(kafka, opened_model(model, name).process, topic, from_start=from_start, follow=follow)
    on_terminal = sys.stdout.isatty()
    if on_terminal:
        typer.secho(heading(topic), bold=True)
    for values in filter(None, batches):
        typer.echo("\n".join(row(topic, value) for value in values) if on_terminal else b"\n".join(values))
