"""The batch step: fold every record, predict once, then apply the alert rules in order."""

from operator import attrgetter

from stream_app.cases.casebook import Casebook
from stream_app.engine.alerts import Alerter
from stream_app.engine.changes import to_census_groups
from stream_app.engine.fold import Fold, Folded, Tracker
from stream_app.engine.outlooks import note_outlooks
from stream_app.engine.predictions import PredictionWriter
from stream_app.engine.scores import score_closings
from stream_app.engine.step import Step
from stream_app.engine.wire import EventReader
from stream_app.forecast.model import Model


class Engine:
    """Holds no case and no clock, so one engine serves any number of partitions."""

    def __init__(self, model: Model) -> None:
        process = model.process
        self.model = model
        self.reader = EventReader(process)
        self._tracker = Tracker(process, model.vocabulary, model.states)
        self._writer = PredictionWriter(model)
        self._alerters = [Alerter("sla", model, self._tracker.rules)] if process.sla else []
        if process.outcome and process.outcome.alert_on:
            self._alerters.append(Alerter("outcome", model, self._tracker.rules))

    def new_fold(self) -> Fold:
        return Fold(self._tracker)

    def step(self, cases: Casebook, folded: Folded) -> Step:
        """Score what a fold of these cases has just noted."""
        step = Step(folded.clock, folded.moments, folded.rejected, cases.texts)
        if len(folded.subjects):
            self._score(cases, folded, step)
        if len(folded.deletions):
            self._delete(cases, folded, step)
        step.alerts.sort(key=attrgetter("as_of"))
        return step

    def _score(self, cases: Casebook, folded: Folded, step: Step) -> None:
        forecast = self.model.forecast(folded.moments)
        step.predictions = self._writer.write(cases, folded, forecast)
        for alerter in self._alerters:
            step.alerts += alerter.alerts(cases, folded, forecast, step.predictions)
        step.scores = score_closings(cases.book().cases, folded, forecast)
        step.changed = note_outlooks(cases, self._tracker.rules, folded, forecast, self.model)

    def _delete(self, cases: Casebook, folded: Folded, step: Step) -> None:
        book, rows = cases.book(), folded.deletions["case"].copy()
        if abandoned := rows[folded.deletions["abandoned"] != 0].tolist():
            step.alerts += [
                alert for alerter in self._alerters for alert in alerter.abandon(cases, abandoned)
            ]
        ids = book.cases["id"][rows]
        step.deleted = [
            cases.texts[gone] for gone in dict.fromkeys(ids[book.symbols["case"][ids] == 0].tolist())
        ]
        to_census_groups(book.cases, rows)
        step.deleted_from = rows.tolist()
