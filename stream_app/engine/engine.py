"""The batch step: fold every record, predict once, then apply the alert rules in order."""

from collections.abc import Iterable

from stream_app.engine.alerts import Alerter
from stream_app.engine.fold import Fold, Tracker
from stream_app.engine.outlooks import note_outlooks
from stream_app.engine.predictions import PredictionWriter
from stream_app.engine.records import Record
from stream_app.engine.scores import note_first_forecasts, score_closings
from stream_app.engine.step import Step
from stream_app.engine.wire import EventReader
from stream_app.forecast.model import Model
from stream_app.forecast.profile import Profile


class Engine:
    """Holds no case and no clock, so one engine serves any number of partitions."""

    def __init__(self, model: Model) -> None:
        process = model.process
        self.model = model
        self.reader = EventReader(process)
        self.tracker = Tracker(process, model.vocabulary, model.states)
        self._writer = PredictionWriter(model)
        self._alerters = [Alerter("sla", model)] if process.sla else []
        if process.outcome and process.outcome.alert_on:
            self._alerters.append(Alerter("outcome", model))

    def step(
        self, records: Iterable[Record], profiles: dict[str, Profile], clock: int, due: Iterable[str]
    ) -> Step:
        """`profiles` must hold every existing case that `records` and `due` name, and is changed in place.

        `due` are stored cases whose timers the batch's ticks may have reached.
        """
        fold = Fold(self.tracker, profiles, clock)
        fold.take(records)
        clock = fold.clock
        for case_id in (*due, *[case.id for case in fold.cases if case.due < clock]):
            fold.wake(case_id, clock)
        step = Step(clock, fold.moments(), rejected=fold.rejected, replaced=fold.replaced)
        step.deleted = [case_id for case_id in fold.deleted if case_id not in profiles]
        if fold.cases:
            self._score(fold, step)
        for case in fold.abandoned:
            step.alerts += [alert for alerter in self._alerters for alert in alerter.abandon(case)]
        step.alerts.sort(key=lambda alert: alert.as_of)
        return step

    def _score(self, fold: Fold, step: Step) -> None:
        moments = step.moments
        forecast = self.model.forecast(moments)
        step.predictions = self._writer.write(fold.subjects, moments, forecast)
        for alerter in self._alerters:
            step.alerts += alerter.alerts(fold.cases, moments, forecast, step.predictions)
        note_first_forecasts(fold.cases, moments, forecast)
        step.scores = list(score_closings(fold.cases, moments))
        note_outlooks(fold, step, forecast, self.model)
