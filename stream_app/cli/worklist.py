"""`casecast worklist`"""

from typing import Annotated

from typer import Option

from stream_app.cli.connection import secret, with_redis
from stream_app.cli.options import ModelPath, Name, opened_model
from stream_app.store.redis_connection import RedisConnection
from stream_app.streaming.kafka_connection import split_address


@with_redis
def command(
    model: ModelPath,
    redis: RedisConnection,
    name: Name = None,
    http: Annotated[
        str, Option(envvar="CASECAST_HTTP", metavar="HOST:PORT", help="Where to serve HTTP.")
    ] = "127.0.0.1:6066",
) -> None:
    """Serve the worklist from Redis, apart from the workers.

    Beyond loopback it asks readers for CASECAST_HTTP_TOKEN, or for a token that it makes up and prints.
    """
    from stream_app.store.redis_index import RedisIndex
    from stream_app.web.access import TOKEN_VARIABLE
    from stream_app.web.server import serve

    host, port = split_address(http, "--http")
    served = opened_model(model, name)
    serve(RedisIndex(redis, served.process.name), served, host, port, secret(TOKEN_VARIABLE))
