"""Putting the changes of one type of alert into words."""

from collections.abc import Iterator

import numpy as np

from stream_app.cases.casebook import Casebook
from stream_app.cases.layout import AT_RISK, OUTCOME, RESOLVED, SLA
from stream_app.cases.rulebook import Rulebook
from stream_app.engine.alert_rules import FAILED, SETTLED, SETTLED_BADLY, Change, change_alerts
from stream_app.engine.fold import Folded
from stream_app.engine.messages import Alert, Prediction
from stream_app.engine.notes import fixed_parts
from stream_app.engine.predictions import Predictions
from stream_app.forecast.model import AlertType, Forecast, Model
from stream_app.process.case import STATUSES, Status
from stream_app.process.times import NO_TIME, SECOND, to_datetime
from stream_app.wording import span


class Alerter:
    def __init__(self, about: AlertType, model: Model, rules: Rulebook) -> None:
        self._about, self._model, self._roles = about, model, rules.roles
        self._place = SLA if about == "sla" else OUTCOME
        self._unwanted = model.process.outcome.alert_on if model.process.outcome else ()

    def alerts(
        self, cases: Casebook, folded: Folded, forecast: Forecast, predictions: Predictions
    ) -> list[Alert]:
        moments, rows, changes = folded.moments, cases.book().cases, Change.table(2 * len(folded.moments))
        verdict = self._model.judge(self._about, moments, forecast)
        fixed = fixed_parts(moments.rows)
        if not (
            count := change_alerts(self._place, self._roles, rows, folded.subjects, fixed, *verdict, changes)
        ):
            return []
        changes = changes[:count]
        warned = changes["moment"][changes["status"] == AT_RISK]
        explanations = iter(self._model.explain(self._about, moments.take(warned)) if len(warned) else ())
        alerts, reasons = [], {}
        for (_, case, signal, status, number), prediction in zip(
            changes.tolist(), predictions.take(changes["moment"]), strict=True
        ):
            why = (
                next(explanations)
                if status == AT_RISK
                else (self._fact(STATUSES[status], signal, prediction),)
            )
            alerts.append(self._alert(prediction, STATUSES[status], number, why))
            reasons[case] = cases.symbols[why]
        rows["alerts"]["reasons"][list(reasons), self._place] = list(reasons.values())
        return alerts

    def abandon(self, cases: Casebook, abandoned: list[int]) -> Iterator[Alert]:
        """Resolve the alerts of cases that are deleted for their silence."""
        rows = cases.book().cases[np.array(abandoned)]
        rows = rows[rows["alerts"]["status"][:, self._place] != RESOLVED]
        columns = [rows[name] for name in ("id", "key", "due", "last")]
        columns += [rows["clock"]["deadline"], rows["alerts"]["changes"][:, self._place]]
        for case_id, key, due, last, deadline, changes in np.transpose(columns).tolist():
            yield Alert(
                id=f"{key:016x}-{self._about}-resolved-{changes + 1}",
                process=self._model.process.name,
                case_id=cases.texts[case_id],
                type=self._about,
                status="resolved",
                as_of=to_datetime(due),
                deadline=None if deadline == NO_TIME else to_datetime(deadline),
                expected_end=None,
                probability=None,
                reasons=(f"Abandoned after {span((due - last) / SECOND)} without an event",),
                model=self._model.version,
            )

    def _alert(self, prediction: Prediction, status: Status, number: int, reasons: tuple[str, ...]) -> Alert:
        return Alert(
            f"{prediction.id.partition('-')[0]}-{self._about}-{status}-{number}",
            prediction.process,
            prediction.case_id,
            self._about,
            status,
            prediction.as_of,
            prediction.deadline,
            prediction.expected_end,
            self._probability(prediction),
            reasons,
            prediction.model,
        )

    def _probability(self, prediction: Prediction) -> float | None:
        if self._about == "sla" or prediction.outcome is None:
            return prediction.breach_probability
        return min(1.0, round(sum([prediction.outcome.get(name, 0.0) for name in self._unwanted]), 4))

    def _fact(self, status: Status, signal: int, prediction: Prediction) -> str:
        if signal not in (SETTLED, SETTLED_BADLY, FAILED):
            return f"No longer at risk after {prediction.activity}"
        if self._about == "outcome":
            closing = status == "resolved" and prediction.closed
            return (
                f"{'Finished with the outcome' if closing else 'The outcome is'} {prediction.known_outcome}"
            )
        if status == "breached":
            return f"The deadline has passed; the latest activity is {prediction.activity}"
        if prediction.deadline is None:
            return "The SLA no longer applies"
        ending = "Finished" if prediction.closed else f"The clock stopped at {prediction.activity},"
        return f"{ending} {'after the deadline' if signal == SETTLED_BADLY else 'in time'}"
