"""All that a worker serves over HTTP."""

from aiohttp import web

from stream_app.process.times import SECOND
from stream_app.store.redis_index import RedisIndex
from stream_app.streaming.metrics import Metrics
from stream_app.streaming.worker import Worker, log
from stream_app.web.access import TOKEN_VARIABLE, Access
from stream_app.web.time_share import TimeShare
from stream_app.web.worklist import Worklist

# A worker that keeps up has a few records in hand at any moment.
_BEHIND_RECORDS = 1_000


def http_routes(worker: Worker) -> list[web.RouteDef]:
    """From here on, the worker's metrics are counted."""
    model, settings = worker.engine.model, worker.settings
    metrics = Metrics(model, worker.health, settings.session_timeout / SECOND)
    worker.observers.append(metrics)
    access = Access(settings.http[0], settings.http_token)
    if not access.is_offered:
        log.info("No worklist is served on %s, since %s is not set", access.host, TOKEN_VARIABLE)

    def is_behind() -> bool:
        return sum(each.end - each.offset for each in worker.partitions.values()) > _BEHIND_RECORDS

    worklist = Worklist(RedisIndex(settings.redis, model.process.name), model, access, TimeShare(is_behind))
    return [*worker.health.routes(), *metrics.routes(), *worklist.routes()]
