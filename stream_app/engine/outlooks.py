"""Leaving each case's latest prediction with the case, for the worklist."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np

from stream_app.engine.fold import Fold
from stream_app.engine.step import Step
from stream_app.forecast.model import Forecast, Model
from stream_app.forecast.predictors import Floats
from stream_app.process.case import Case, Outlook, Standing
from stream_app.process.times import NO_TIME


def note_outlooks(fold: Fold, step: Step, forecast: Forecast, model: Model) -> None:
    """Fills in the step's `changed`, and adds to its `replaced`."""
    latest = dict(zip([case.id for case in fold.cases], range(len(fold.cases)), strict=True))
    for case_id in step.deleted:
        latest.pop(case_id, None)
    rows = np.fromiter(latest.values(), np.int64, len(latest))
    breaches: Iterable[float] = repeat(0.0) if forecast.breach is None else forecast.breach[rows].tolist()
    outcomes: Iterable[tuple[dict[str, float] | None, float]] = repeat((None, 0.0))
    if forecast.outcome is not None:
        outcomes = _outcomes(forecast.outcome[rows], model)
    deadlines, ranges = step.moments["deadline"][rows].tolist(), forecast.remaining[rows].astype(int).tolist()
    columns = zip(latest.values(), ranges, deadlines, breaches, outcomes, strict=False)
    for row, (p10, p50, p90), deadline, breach, (outcome, risk) in columns:
        case, subject = fold.cases[row], fold.subjects[row]
        if case.outlook:
            step.replaced.append(case.outlook)
        if deadline == NO_TIME:
            deadline = chance = None
        else:
            risk = chance = breach
        state, basis = subject.state, subject.basis
        case.outlook = Outlook(_standing(case), state, basis, p10, p50, p90, deadline, chance, outcome, risk)
        step.changed.append(case)


def _outcomes(chances: Floats, model: Model) -> Iterable[tuple[dict[str, float], float]]:
    named = map(dict, map(zip, repeat(model.vocabulary.classes), chances.tolist()))
    return zip(named, model.unwanted(chances).tolist(), strict=True)


def _standing(case: Case) -> Standing:
    """The SLA's status. In a process without one, the outcome's."""
    if case.closed_at is not None:
        return "closed"
    alert = case.sla_alert if case.clock else case.outcome_alert
    return "on_track" if alert is None or alert.status == "resolved" else alert.status
