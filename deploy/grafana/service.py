"""Are the workers keeping up?"""

from deploy.grafana.panels import chart, laid_out, number
from deploy.grafana.queries import RATE_WINDOW, increase, quantile, rate, series, total
from stream_app.streaming import metric_names as names


def _percentiles(histogram: names.Metric) -> dict[str, str]:
    return {f"p{level}": quantile(level / 100, histogram) for level in (50, 95, 99)}


def _of_workers(expression: str) -> dict[str, str]:
    """The operating system's figures carry no process name."""
    return {"{{instance}}": f"{expression} and on (job, instance) {series(names.MODEL)}"}


DASHBOARD = laid_out(
    "service",
    "Service health",
    [
        number("Workers", "Those that answer Prometheus.", f"count({series(names.MODEL)}) or vector(0)"),
        number(
            "Partitions in work",
            "Fewer than the events topic has means that some cases are not being watched.",
            total(series(names.PARTITIONS)),
        ),
        number("Lag", "Records waiting.", total(series(names.LAG)), color="green", alarm_from=10_000),
        number(
            "Since progress",
            "Of the worker that has gone longest without finishing a turn. It includes the scrape interval.",
            f"time() - min({series(names.LAST_PROGRESS)})",
            unit="s",
            color="green",
            alarm_from=60,
        ),
        number(
            "Since the last event",
            "By its arrival in Kafka.",
            f"time() - max({series(names.LAST_INPUT)})",
            unit="s",
            color="green",
            alarm_from=3600,
        ),
        number(
            "Dead letters",
            "In the chosen time range. `casecast tail dead-letters` shows them.",
            increase(series(names.DEAD_LETTERS)),
            color="green",
            alarm_from=0.5,
        ),
    ],
    [
        chart(
            "Throughput",
            "Predictions outnumber events, since silent cases are scored again. Forwarded events came in on "
            "another partition than their case's.",
            {
                "Events": rate(series(names.EVENTS)),
                "Predictions": rate(series(names.PREDICTIONS)),
                "Forwarded": rate(series(names.FORWARDED)),
            },
            unit="cps",
        ),
        chart(
            "Lag by partition",
            "Records on the events topic that are not yet committed.",
            {"{{partition}}": f"max by (partition) ({series(names.LAG)})"},
            stacked=True,
        ),
    ],
    [
        chart("End-to-end latency", f"{names.LATENCY.help}.", _percentiles(names.LATENCY), unit="s"),
        chart("Batch time", f"{names.BATCH_TIME.help}.", _percentiles(names.BATCH_TIME), unit="s"),
        chart("Redis time", f"{names.REDIS_TIME.help}.", _percentiles(names.REDIS_TIME), unit="s"),
    ],
    [
        chart(
            "Dead letters by reason",
            "Records refused.",
            {"{{reason}}": f"{rate(series(names.DEAD_LETTERS), 'reason')} > 0"},
            unit="cps",
            stacked=True,
        ).no_value("None"),
        chart(
            "Partitions by worker",
            "A worker with none is a spare.",
            {"{{instance}}": series(names.PARTITIONS)},
            stacked=True,
        ),
        chart(
            "Rebalances",
            "Expected when a worker starts or stops, and at no other time.",
            {"{{instance}}": increase(series(names.REBALANCES), RATE_WINDOW, "instance")},
        ),
    ],
    [
        chart(
            "CPU by worker",
            "A worker uses one core. Near 100%, add workers.",
            _of_workers(f"rate(process_cpu_seconds_total[{RATE_WINDOW}])"),
            unit="percentunit",
        ),
        chart("Memory by worker", "Resident.", _of_workers("process_resident_memory_bytes"), unit="bytes"),
    ],
)
