"""Is the model as good as it was in training?"""

from typing import NamedTuple

from deploy.grafana.panels import TRAINING, chart, choice, laid_out, names, number
from deploy.grafana.queries import WHOLE_RANGE, increase, ratio, series
from stream_app.streaming import metric_names as metrics

_WINDOW = "$window"
_SCORED = series(metrics.ERROR, "_count")
_OF_OPEN_CASES = series(metrics.PREDICTIONS, basis="state|shorter_horizon|global")


class _Measure(NamedTuple):
    title: str
    description: str
    part: str
    whole: str
    training: str
    unit: str = "percentunit"

    def queries(self, window: str) -> dict[str, str]:
        return {"Live": ratio(self.part, self.whole, window), TRAINING: f"max({self.training})"}


def _closed(**labels: str) -> str:
    return series(metrics.CLOSED_CASES, **labels)


def _trained(measure: str) -> str:
    return series(metrics.TRAINING_RATIO, measure=measure)


_MEASURES = (
    _Measure(
        "Error of the first forecast",
        "The mean distance between the end expected at a case's first event and its true end.",
        series(metrics.ERROR, "_sum"),
        _SCORED,
        series(metrics.TRAINING_ERROR),
        unit="s",
    ),
    _Measure(
        "Range coverage",
        "Cases that ended between the p10 and p90 of their first forecast. The aim is 80%.",
        series(metrics.IN_RANGE),
        _SCORED,
        _trained("range_coverage"),
    ),
    _Measure(
        "Alert precision",
        "Warned cases that did end late. Cases that people save after a warning count against it.",
        _closed(sla="missed", warned="true"),
        _closed(warned="true"),
        _trained("alert_precision"),
    ),
    _Measure(
        "Late cases missed",
        "Late cases that had no warning before their deadline.",
        _closed(sla="missed", warned="false"),
        _closed(sla="missed"),
        _trained("late_missed"),
    ),
    _Measure(
        "Warning time",
        "The share of the allowed time that was left when a late case was first warned.",
        series(metrics.WARNING, "_sum"),
        series(metrics.WARNING, "_count"),
        _trained("warning_share"),
    ),
)

_NUMBERS = [
    number(each.title, each.description, each.queries(WHOLE_RANGE), each.unit, decimals=1)
    for each in _MEASURES
]
_CHARTS = [chart(each.title, each.description, each.queries(_WINDOW), each.unit) for each in _MEASURES]
_UNFAMILIAR = chart(
    "What the model does not know",
    "Predictions that fell back from their state's own parameters, and events of activities that training "
    "never saw. These rise before the error does, since they need no case to close.",
    {
        "Shorter horizon": ratio(
            series(metrics.PREDICTIONS, basis="shorter_horizon"), _OF_OPEN_CASES, _WINDOW
        ),
        "Whole log": ratio(series(metrics.PREDICTIONS, basis="global"), _OF_OPEN_CASES, _WINDOW),
        "Unseen activities": ratio(series(metrics.UNSEEN), series(metrics.EVENTS), _WINDOW),
    },
    unit="percentunit",
)

DASHBOARD = laid_out(
    "model",
    "Model quality",
    [
        names("Model", "Two during an upgrade.", "version", f"count by (version) ({series(metrics.MODEL)})"),
        number(
            "Cases scored",
            "Closed in the chosen time range. Quick cases close first, so a young stream is not yet typical.",
            increase(_SCORED),
        ),
        *_NUMBERS[:2],
    ],
    _NUMBERS[2:],
    _CHARTS[:2],
    _CHARTS[2:],
    [_UNFAMILIAR],
    menus=[choice("window", "Averaged over", ["5m", "1h", "1d", "7d"])],
)
