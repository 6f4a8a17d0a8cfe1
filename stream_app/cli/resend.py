"""`casecast resend`"""

import time
from typing import Annotated

import typer

from stream_app.cli.connection import with_kafka
from stream_app.cli.options import ModelPath, Name, opened_model
from stream_app.streaming.kafka_connection import KafkaConnection


@with_kafka
def command(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE", help="Lines of `casecast tail dead-letters`; - for standard input."),
    ],
    model: ModelPath,
    kafka: KafkaConnection,
    name: Name = None,
) -> None:
    """Send corrected dead letters to the events topic. If any is still wrong, none is sent."""
    from stream_app.engine.wire import EventReader
    from stream_app.streaming.outbox import send_to_events
    from stream_app.streaming.resend import corrected_events

    process = opened_model(model, name).process
    events = corrected_events(file, file.name, EventReader(process), int(time.time() * 1000))
    send_to_events(kafka, process, [case_id for case_id, _ in events], [value for _, value in events])
    typer.echo(f"Events sent to {process.topic('events')}: {len(events):,}")
