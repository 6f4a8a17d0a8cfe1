"""/metrics. Gauges describe the partitions that this worker owns, so they sum over workers."""

import time
from collections.abc import Iterator, Set

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client import Metric as Family

from stream_app.engine.changes import OTHER_STATES
from stream_app.forecast.model import Model
from stream_app.process.times import SECOND
from stream_app.streaming import metric_names as names
from stream_app.streaming.batch_metrics import BatchMetrics
from stream_app.streaming.health import Health
from stream_app.streaming.partition import Batch, Partition
from stream_app.streaming.tally import Values, family, no_values

_ERROR_BASELINE = "first_forecast_error_seconds"


class Metrics:
    def __init__(self, model: Model, health: Health, session_seconds: float) -> None:
        self._model, self._health, self._session_seconds = model, health, session_seconds
        self._batches = BatchMetrics(model)
        self._partitions: dict[int, Partition] = {}
        self._redis_seconds: dict[int, float] = {}
        self._states = {state for level, state in model.states.heads if level == 0}
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def assigned(self, partitions: Set[int]) -> None:
        self._batches.counters[names.REBALANCES][()] += 1
        self._partitions = {number: each for number, each in self._partitions.items() if number in partitions}

    def committed(self, batch: Batch) -> None:
        partition, number = batch.partition, batch.partition.number
        before = self._redis_seconds[number] if self._partitions.get(number) is partition else 0
        self._partitions[number], self._redis_seconds[number] = partition, partition.store.busy_seconds
        self._batches.add(batch, partition.store.busy_seconds - before)

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/metrics", self._scrape)]

    def collect(self) -> Iterator[Family]:
        values = self._gauges() | self._batches.counters
        for metric in names.METRICS:
            is_number = metric.kind in ("counter", "gauge")
            held = values[metric] if is_number else self._batches.distributions[metric]
            yield family(metric, self._model.process.name, held)

    async def _scrape(self, request: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(self._registry), headers=headers)

    def _gauges(self) -> Values:
        gauges = no_values()
        gauges[names.LAST_PROGRESS][()] = time.time() - self._health.idle_seconds
        gauges[names.MODEL][self._model.version,] = 1
        for measure, value in self._model.metrics.get("live_baselines", {}).items():
            if measure == _ERROR_BASELINE:
                gauges[names.TRAINING_ERROR][()] = value
            else:
                gauges[names.TRAINING_RATIO][measure,] = value
        # A worker that has been cut off for this long may have lost its partitions without hearing of it.
        owned = list(self._partitions.values()) if self._health.idle_seconds < self._session_seconds else []
        gauges[names.PARTITIONS][()] = len(owned)
        for partition in owned:
            self._add_partition(partition, gauges)
        return gauges

    def _add_partition(self, partition: Partition, gauges: Values) -> None:
        gauges[names.LAG][str(partition.number),] = max(0, partition.end - partition.offset)
        if arrived := partition.store.position.last_input:
            gauges[names.LAST_INPUT][()] = max(gauges[names.LAST_INPUT][()], arrived / SECOND)
        for listed in ("on_track", "at_risk", "breached"):
            gauges[names.OPEN_CASES].setdefault((listed,), 0)
        for (standing, state), count in partition.store.census.items():
            gauges[names.OPEN_CASES][standing,] += count
            gauges[names.STATE_CASES][standing, state if state in self._states else OTHER_STATES] += count
