"""`casecast rebuild`"""

from typing import Annotated

import typer

from stream_app.cli.connection import with_kafka, with_redis
from stream_app.cli.options import ModelPath, Name, opened_model
from stream_app.store.redis_connection import RedisConnection
from stream_app.streaming.kafka_connection import KafkaConnection


@with_redis
@with_kafka
def command(
    model: ModelPath,
    kafka: KafkaConnection,
    redis: RedisConnection,
    name: Name = None,
    keep_cases: Annotated[
        bool, typer.Option("--keep-cases", help="Only skip the records that Kafka deleted unprocessed.")
    ] = False,
    incomplete: Annotated[
        bool, typer.Option("--incomplete", help="Go ahead although Kafka has deleted the oldest events.")
    ] = False,
) -> None:
    """Replace the cases in Redis with those recomputed from the events topic. Stop the workers first."""
    from stream_app.engine.engine import Engine
    from stream_app.streaming.cluster import open_cluster
    from stream_app.streaming.rebuild import rebuild, skip_lost_records

    engine, client = Engine(opened_model(model, name)), redis.connect()
    with redis.explained(), open_cluster(kafka, engine.model.process) as cluster:
        if keep_cases:
            typer.echo(f"Kept the cases. Records skipped: {skip_lost_records(cluster, client, engine):,}")
        else:
            typer.echo(f"Rebuilt. Open cases: {rebuild(cluster, kafka, client, engine, incomplete):,}")
