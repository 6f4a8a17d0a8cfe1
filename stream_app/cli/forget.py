"""`casecast forget`"""

from typing import Annotated

import typer

from stream_app.cli.connection import with_kafka
from stream_app.cli.options import ModelPath, Name, opened_model
from stream_app.errors import InputError
from stream_app.process.limits import MAX_NAME_LENGTH
from stream_app.streaming.kafka_connection import KafkaConnection


@with_kafka
def command(
    cases: Annotated[list[str], typer.Argument(metavar="CASE...", help="Case ids, as in the predictions.")],
    model: ModelPath,
    kafka: KafkaConnection,
    name: Name = None,
) -> None:
    """Erase cases from Redis. Their events and outputs stay in Kafka until its retention removes them."""
    from stream_app.engine.control import FORGET, forget_value
    from stream_app.streaming.outbox import send_to_events

    for case in cases:
        if not 0 < len(case) <= MAX_NAME_LENGTH:
            raise InputError(f"CASE: expected 1 to {MAX_NAME_LENGTH} characters, found {len(case):,}")
    process = opened_model(model, name).process
    send_to_events(kafka, process, cases, list(map(forget_value, cases)), FORGET)
    typer.echo(f"Sent to {process.topic('events')}. A worker erases each case when it reads its request.")
