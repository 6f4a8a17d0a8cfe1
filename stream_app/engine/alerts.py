"""Raising and resolving the alerts of one type, in the order of a batch's moments."""

from collections.abc import Iterator
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from stream_app.engine.alert_rules import AT_RISK, BREACHED, SETTLED, SETTLED_BADLY, STEADY, changes
from stream_app.engine.messages import Alert, Prediction
from stream_app.engine.predictions import Predictions
from stream_app.forecast.model import AlertType, Forecast, Model
from stream_app.forecast.moments import EVENT, NO_SLA, PROBE, RUNNING, STOPPED, UNDECIDED, Moments
from stream_app.process.case import AlertState, Case, Status
from stream_app.process.times import NO_TIME, SECOND, to_datetime
from stream_app.wording import span


class Alerter:
    def __init__(self, about: AlertType, model: Model) -> None:
        self._about, self._model = about, model
        self._field = f"{about}_alert"
        self._state_of = attrgetter(self._field)
        self._unwanted = model.process.outcome.alert_on if model.process.outcome else ()
        # The last entry answers for every negative outcome code.
        self._is_unwanted = np.array([*(name in self._unwanted for name in model.vocabulary.classes), False])

    def alerts(
        self, cases: list[Case], moments: Moments, forecast: Forecast, predictions: Predictions
    ) -> list[Alert]:
        alerts: list[Alert] = []
        warnings: list[tuple[int, AlertState, Alert]] = []
        signals, state_of = self._signals(moments, forecast), self._state_of
        rows = signals.nonzero()[0]
        for row, signal in zip(rows.tolist(), signals[rows].tolist(), strict=True):
            state = state_of(case := cases[row])
            if state is None:
                if signal < AT_RISK:
                    continue
                setattr(case, self._field, state := AlertState())
            elif signal in STEADY[state.status]:
                continue
            for status in changes(state, signal):
                prediction = predictions[row]
                alerts.append(self._announce(case, state, status, prediction))
                if status == "at_risk":
                    warnings.append((row, state, alerts[-1]))
                    state.first_warning = state.first_warning or (prediction.seq, _share_left(moments, row))
                else:
                    alerts[-1].reasons = state.reasons = (self._fact(status, signal, prediction),)
        if warnings:
            self._explain(warnings, moments)
        return alerts

    def abandon(self, case: Case) -> Iterator[Alert]:
        """Resolve the alert of a case that is deleted for its silence."""
        state = self._state_of(case)
        for status in changes(state, SETTLED) if state else ():
            deadline = case.clock.deadline if case.clock else None
            yield Alert(
                id=self._identity(case, state),
                process=self._model.process.name,
                case_id=case.id,
                type=self._about,
                status=status,
                as_of=to_datetime(case.due),
                deadline=None if deadline is None else to_datetime(deadline),
                expected_end=None,
                probability=None,
                reasons=(f"Abandoned after {span((case.due - case.last) / SECOND)} without an event",),
                model=self._model.version,
            )

    def _probability(self, prediction: Prediction) -> float | None:
        if self._about == "sla" or prediction.outcome is None:
            return prediction.breach_probability
        return min(1.0, round(sum(prediction.outcome.get(name, 0.0) for name in self._unwanted), 4))

    def _signals(self, moments: Moments, forecast: Forecast) -> NDArray[np.uint8]:
        at_risk, safe = self._model.judge(self._about, moments, forecast)
        trigger = moments["trigger"]
        if self._about == "sla":
            phase, failed = moments["phase"], moments["overdue"]
            at_risk = at_risk & (phase == RUNNING)
            over = decided = (phase == STOPPED) | (phase == NO_SLA)
        else:
            failed = self._is_unwanted[np.maximum(moments["outcome"], -1)]
            over, decided = moments["closed_at"] != NO_TIME, moments["outcome"] != UNDECIDED
        signals: NDArray[np.uint8] = (safe & (trigger == EVENT)).astype(np.uint8)  # HOLD or SAFE
        signals[at_risk] = AT_RISK
        signals[decided] = SETTLED
        signals[failed & ~over] = BREACHED
        # A backfilled case that was settled before we met it is no news.
        signals[failed & over & (trigger != PROBE)] = SETTLED_BADLY
        return signals

    def _announce(self, case: Case, state: AlertState, status: Status, prediction: Prediction) -> Alert:
        return Alert(
            self._identity(case, state),
            prediction.process,
            case.id,
            self._about,
            status,
            prediction.as_of,
            prediction.deadline,
            prediction.expected_end,
            self._probability(prediction),
            (),
            prediction.model,
        )

    def _identity(self, case: Case, state: AlertState) -> str:
        return f"{case.key:016x}-{self._about}-{state.status}-{state.changes}"

    def _explain(self, warnings: list[tuple[int, AlertState, Alert]], moments: Moments) -> None:
        explanations = self._model.explain(
            self._about, moments.take(np.array([row for row, _, _ in warnings]))
        )
        for (_, state, alert), reasons in zip(warnings, explanations, strict=True):
            alert.reasons = reasons
            if state.status == "at_risk":
                state.reasons = reasons

    def _fact(self, status: Status, signal: int, prediction: Prediction) -> str:
        if signal not in (SETTLED, SETTLED_BADLY, BREACHED):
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


def _share_left(moments: Moments, row: int) -> float:
    allowed, used = int(moments["allowed"][row]), int(moments["used"][row])
    return max(0, allowed - used) / allowed if allowed else 0.0
