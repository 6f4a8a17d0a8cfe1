"""Running totals, and their form for Prometheus.

prometheus-client's own counters take a lock for each change, and its histograms cannot take one value many
times. These are plain numbers, changed and read on the worker's one thread.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from prometheus_client import Metric as Family

from stream_app.streaming.metric_names import Metric

BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 60.0, 600.0, 3600.0)

Labels = tuple[str, ...]
Values = dict[Metric, dict[Labels, float]]


class Distribution:
    def __init__(self) -> None:
        self.sum = 0.0
        self.counts = [0] * (len(BOUNDS) + 1)

    def observe(self, value: float, times: int = 1) -> None:
        self.sum += value * times
        self.counts[bisect_left(BOUNDS, value)] += times


def no_values() -> Values:
    return defaultdict(lambda: defaultdict(float))


def family(metric: Metric, process: str, values: dict[Labels, float] | Distribution) -> Family:
    result = Family(metric.name.removesuffix("_total"), metric.help, metric.kind)
    for suffix, labels, value in _samples(metric, values):
        result.add_sample(metric.name + suffix, {"process": process, **labels}, value)
    return result


def _samples(
    metric: Metric, values: dict[Labels, float] | Distribution
) -> Iterator[tuple[str, dict[str, str], float]]:
    if not isinstance(values, Distribution):
        for labels, value in values.items():
            yield "", dict(zip(metric.labels, labels, strict=True)), value
        return
    if metric.kind == "histogram":
        for place, bound in enumerate((*BOUNDS, "+Inf"), 1):
            yield "_bucket", {"le": str(bound)}, sum(values.counts[:place])
    yield "_sum", {}, values.sum
    yield "_count", {}, sum(values.counts)
