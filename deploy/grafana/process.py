"""Are the cases meeting their deadlines?"""

from deploy.grafana.panels import bars, chart, laid_out, number
from deploy.grafana.queries import increase, rate, ratio, series, total
from stream_app.streaming import metric_names as names

_STANDINGS = {"On track": "on_track", "At risk": "at_risk", "Breached": "breached"}


def _open(standing: str) -> str:
    return total(series(names.OPEN_CASES, standing=standing))


def _closed(**labels: str) -> str:
    return series(names.CLOSED_CASES, **labels)


def _per_minute(counter: str) -> str:
    return f"60 * {rate(counter)}"


def _alerts(about: str, breached: str) -> dict[str, str]:
    statuses = {"At risk": "at_risk", breached: "breached", "Resolved": "resolved"}
    return {
        legend: _per_minute(series(names.ALERTS, type=about, status=status))
        for legend, status in statuses.items()
    }


def _fullest_states(standing: str) -> str:
    cases = total(series(names.STATE_CASES, standing=standing), "state")
    return f"sort_desc(topk(10, {cases}))"


DASHBOARD = laid_out(
    "process",
    "Process and SLA",
    [
        number("Open cases", "Started and not ended.", total(series(names.OPEN_CASES))),
        number("On track", "No warning stands.", _open("on_track"), color="green"),
        number("At risk", "A warning stands. The worklist names them.", _open("at_risk"), color="orange"),
        number("Breached", "Past the deadline, and still open.", _open("breached"), color="red"),
        number("Closed", "In the chosen time range.", increase(_closed())),
        number(
            "Closed in time",
            "Of the cases with an SLA that closed in the chosen time range.",
            ratio(_closed(sla="met"), _closed(sla="met|missed")),
            unit="percentunit",
        ),
    ],
    [
        chart(
            "Open cases",
            "Without an SLA, a case's standing is that of its outcome alert.",
            {legend: _open(standing) for legend, standing in _STANDINGS.items()},
            stacked=True,
        ),
        chart(
            "Cases closing, per minute",
            "A case counts the first time that it closes.",
            {
                "In time": _per_minute(_closed(sla="met")),
                "Late, warned": _per_minute(_closed(sla="missed", warned="true")),
                "Late, not warned": _per_minute(_closed(sla="missed", warned="false")),
                "Without an SLA": _per_minute(_closed(sla="none")),
            },
            stacked=True,
        ),
    ],
    [
        bars("Where the cases are", "The ten fullest states.", "state", _fullest_states(".+"), "blue"),
        bars(
            "Where the trouble is",
            "The ten states with most cases at risk or breached.",
            "state",
            _fullest_states("at_risk|breached"),
            "orange",
        ),
    ],
    [
        chart("SLA alerts, per minute", "As published.", _alerts("sla", "Breached")),
        chart("Outcome alerts, per minute", "As published.", _alerts("outcome", "Happened")),
    ],
)
