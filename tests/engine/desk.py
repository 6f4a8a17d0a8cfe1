"""A small help desk whose model believes what events tell it: `risk` is the forecast."""

from dataclasses import dataclass

import numpy as np

from stream_app.forecast.alarms import Alarms
from stream_app.forecast.model import Model
from stream_app.forecast.predictors import OutcomePredictor, TimePredictor
from stream_app.forecast.state_index import StateIndex
from stream_app.forecast.vocabulary import Vocabulary
from stream_app.process.process_file import parse_process
from stream_app.process.times import HOUR, to_millis
from stream_app.process.transition_system import mine
from stream_app.replay.monitor import Monitor

MONDAY = 1_709_510_400_000  # 2024-03-04 00:00 UTC


def at(hour):
    return MONDAY + round(hour * HOUR)


def hour_of(time):
    return time and (to_millis(time) - MONDAY) / HOUR


def told_risk(moments):
    return np.nan_to_num(moments["values"][:, 0]).astype(float)


@dataclass(frozen=True, eq=False)
class Told(TimePredictor, OutcomePredictor):
    def remaining(self, moments):
        return np.outer(1 + moments["counts"].sum(axis=1) + moments["path"][:, 1], [1800.0, 3600.0, 7200.0])

    def breach(self, moments):
        return told_risk(moments)

    def probabilities(self, moments):
        return np.stack([1 - told_risk(moments), told_risk(moments)], axis=1)


class Believing(Model):
    def explain(self, about, moments):
        return [(f"told {risk:.1f}",) for risk in told_risk(moments)]


def desk_model(cases=(), **sections):
    settings = {
        "name": "desk",
        "log": {"case": "case", "activity": "activity", "timestamp": "time"},
        "attributes": {"numeric": ["risk"]},
        "cases": {"end_activities": ["Close"], **dict(cases)},
    }
    process = parse_process(settings | sections)
    vocabulary = Vocabulary(
        ("Open", "Work", "Close"), {}, ("risk",), ("fixed", "refused") if process.outcome else ()
    )
    states = StateIndex("sequence", 2, [(0, "Open"), (0, "Open > Work"), (1, "Work")])
    outcome = Told() if process.outcome else None
    system, alarms = mine({}, "sequence", 2), Alarms(breach_threshold=0.6, outcome_threshold=0.6)
    return Believing(process, vocabulary, states, system, Told(), outcome, norms=None, alarms=alarms)


class Desk:
    """Times are hours since Monday's midnight."""

    def __init__(self, **sections):
        self.monitor = Monitor(desk_model(**sections))
        self.predictions, self.alerts, self.dead_letters = [], [], []

    def event(self, hour, activity, case="T-1", lifecycle=None, event_id=None, case_end=False, **attributes):
        fields = {"case_id": case, "activity": activity, "timestamp": at(hour), "lifecycle": lifecycle}
        fields |= {"event_id": event_id, "case_end": case_end, "attributes": attributes}
        return self.keep(self.monitor.feed(fields))

    def tick(self, hour):
        return self.keep(self.monitor.tick(at(hour)))

    def keep(self, outputs):
        """Returns the latest prediction among the outputs."""
        self.predictions += outputs.predictions
        self.alerts += outputs.alerts
        self.dead_letters += outputs.dead_letters
        return outputs.predictions[-1] if outputs.predictions else None

    @property
    def statuses(self):
        return [(alert.status, hour_of(alert.as_of)) for alert in self.alerts]

    @property
    def timers(self):
        return [hour_of(each.as_of) for each in self.predictions if each.trigger == "timer"]
