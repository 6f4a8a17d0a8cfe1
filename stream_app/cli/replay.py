"""`casecast replay`"""

from pathlib import Path
from typing import Annotated

import typer

from stream_app.cli.connection import with_kafka
from stream_app.cli.options import LogPath, ModelPath, Name, opened_model
from stream_app.errors import InputError
from stream_app.streaming.kafka_connection import KafkaConnection


@with_kafka
def command(
    log: LogPath,
    model: ModelPath,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Run without Kafka, and write the outputs here.")
    ] = None,
    speed: Annotated[
        float | None, typer.Option(metavar="N", help="To Kafka: N times real time; by default flat out.")
    ] = None,
    partitions: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="To Kafka: for topics that do not exist yet.")
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="To Kafka: go on with an interrupted replay of the same log.")
    ] = False,
    name: Name = None,
    kafka: KafkaConnection | None = None,
) -> None:
    """Play a log as a stream: through the engine to files, or to Kafka for the workers."""
    from stream_app.analysis.opening import open_log

    if out is None and kafka is None:
        raise InputError("expected --out DIR or --broker HOST:PORT")
    if out and (speed is not None or partitions or resume):
        raise InputError("--speed, --partitions and --resume are for a replay to Kafka; leave out --out")
    if speed is not None and not speed > 0:
        raise InputError(f"--speed: expected a number above 0, found {speed}")
    bundle = opened_model(model, name)
    _, events = open_log(log, bundle.process)
    if out:
        from stream_app.replay.embedded import replay_to_files

        counts = replay_to_files(events, bundle, out)
        written = f"{counts.predictions:,} predictions, {counts.alerts:,} alerts"
        typer.echo(f"Wrote {written} and {counts.dead_letters:,} dead letters to {out}")
    elif kafka:
        from stream_app.streaming.replay_sender import send_replay

        sent = send_replay(events, bundle.process, kafka, speed, partitions, resume=resume)
        typer.echo(f"Sent {sent:,} events to {bundle.process.topic('events')}")
