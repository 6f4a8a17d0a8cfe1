"""PromQL over the chosen process's workers."""

from stream_app.streaming.metric_names import Metric

RATE_WINDOW, WHOLE_RANGE = "$__rate_interval", "$__range"


def series(metric: Metric, suffix: str = "", **labels: str) -> str:
    """A label's value is a regular expression."""
    matchers = ['process="$process"', *(f'{name}=~"{value}"' for name, value in labels.items())]
    return f"{metric.name}{suffix}{{{', '.join(matchers)}}}"


def total(expression: str, by: str = "") -> str:
    return f"sum by ({by}) ({expression})" if by else f"sum({expression})"


def rate(counter: str, by: str = "") -> str:
    return total(f"rate({counter}[{RATE_WINDOW}])", by)


def increase(counter: str, window: str = WHOLE_RANGE, by: str = "") -> str:
    return total(f"increase({counter}[{window}])", by)


def ratio(part: str, whole: str, window: str = WHOLE_RANGE) -> str:
    """Of two counters. Where nothing was counted there is no value, rather than NaN."""
    return f"{increase(part, window)} / ({increase(whole, window)} > 0)"


def quantile(level: float, histogram: Metric) -> str:
    return f"histogram_quantile({level}, {rate(series(histogram, '_bucket'), 'le')}) >= 0"
