"""The batch step: fold every record, predict once, then apply the alert rules in order."""

from collections.abc import Iterable

from stream_app.engine.alerts import Alerter
from stream_app.engine.fold import Fold, Tracker
from stream_app.engine.messages import Prediction
from stream_app.engine.predictions import predictions_for
from stream_app.engine.records import Record
from stream_app.engine.scores import scores_for
from stream_app.engine.step import Step
from stream_app.engine.wire import EventReader
from stream_app.forecast.model import Model
from stream_app.forecast.profile import Profile
from stream_app.process.case import Case, Outlook, Standing


class Engine:
    """Holds no case and no clock, so one engine serves any number of partitions."""

    def __init__(self, model: Model) -> None:
        process = model.process
        self.model = model
        self.reader = EventReader(process)
        self.tracker = Tracker(process, model.vocabulary, model.states)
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
        for case_id in due:
            fold.wake(case_id, fold.clock)
        for case_id in [case.id for case, _, _, _ in fold.subjects if case.due < fold.clock]:
            fold.wake(case_id, fold.clock)
        step = Step(fold.clock, fold.moments(), rejected=fold.rejected, replaced=fold.replaced)
        if fold.subjects:
            self._score(fold, step)
            self._note_outlooks(fold, step, profiles)
        for case in fold.abandoned:
            step.alerts += [alert for alerter in self._alerters for alert in alerter.abandon(case)]
        if fold.abandoned or len(self._alerters) > 1:
            step.alerts.sort(key=lambda alert: alert.as_of)
        step.deleted = [case_id for case_id in fold.deleted if case_id not in profiles]
        return step

    def _score(self, fold: Fold, step: Step) -> None:
        forecast = self.model.forecast(step.moments)
        step.predictions = predictions_for(fold.subjects, step.moments, forecast, self.model)
        for alerter in self._alerters:
            step.alerts += alerter.alerts(fold.subjects, step.moments, forecast, step.predictions)
        step.scores = list(scores_for(fold.subjects, step.moments, step.predictions))

    def _note_outlooks(self, fold: Fold, step: Step, profiles: dict[str, Profile]) -> None:
        deadlines = step.moments["deadline"].tolist()
        latest_rows = {subject[0].id: row for row, subject in enumerate(fold.subjects)}
        for case_id, row in latest_rows.items():
            if case_id in profiles:
                case = fold.subjects[row][0]
                if case.outlook:
                    step.replaced.append(case.outlook)
                case.outlook = self._outlook(case, step.predictions[row], deadlines[row])
                step.changed.append(case)

    def _outlook(self, case: Case, prediction: Prediction, deadline: int) -> Outlook:
        left, risk = prediction.remaining_seconds, prediction.breach_probability
        if risk is None and self._alerters:
            risk = self._alerters[-1].risk(prediction)
        return Outlook(
            _standing(case),
            prediction.state,
            prediction.basis,
            left.p10,
            left.p50,
            left.p90,
            deadline if prediction.deadline else None,
            prediction.breach_probability,
            prediction.outcome,
            risk or 0.0,
        )


def _standing(case: Case) -> Standing:
    """The SLA's status. In a process without one, the outcome's."""
    if case.closed_at is not None:
        return "closed"
    alert = case.sla_alert if case.clock else case.outcome_alert
    return "on_track" if alert is None or alert.status == "resolved" else alert.status
