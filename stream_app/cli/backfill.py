"""`casecast backfill`"""

import typer

from stream_app.cli.connection import Partitions, with_kafka
from stream_app.cli.options import LogPath, ModelPath, Name, opened_model
from stream_app.streaming.kafka_connection import KafkaConnection


@with_kafka
def command(
    log: LogPath, model: ModelPath, kafka: KafkaConnection, name: Name = None, partitions: Partitions = None
) -> None:
    """Before live traffic starts, load the cases of a log that are still open. Each is scored once."""
    from stream_app.analysis.opening import open_log
    from stream_app.streaming.backfill import backfill, check_backfillable

    process = opened_model(model, name).process
    check_backfillable(process)
    _, events = open_log(log, process)
    sent = backfill(events, process, kafka, partitions)
    typer.echo(f"Sent {sent:,} open cases of {len(events.case_ids()):,} to {process.topic('events')}")
