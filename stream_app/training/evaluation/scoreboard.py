"""Asking each model the exam's questions, and collecting the results beside the baselines'."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stream_app.forecast.model import Forecast, Model
from stream_app.forecast.moments import Moments
from stream_app.process.times import NO_TIME
from stream_app.progress import note
from stream_app.training.evaluation import backtest, outcomes, times
from stream_app.training.evaluation.baselines import time_baselines
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.results import AlertResult, Evaluation, OutcomeResult
from stream_app.training.examples import UNKNOWN

_MOMENTS_AT_ONCE = 20_000


class Entrant(NamedTuple):
    """A model, and the names of those of its halves that are measured."""

    model: Model
    time_name: str | None
    outcome_name: str | None
    training_seconds: float | None


class Scoreboard:
    """Only remaining times are pooled: the protocol that has several splits has no outcome and no SLA."""

    def __init__(self) -> None:
        self._exams: list[Exam] = []
        self._splits = 0
        self._times: dict[str, list[times.Answers]] = defaultdict(list)
        self._baselines: dict[str, list[times.Answers]] = defaultdict(list)
        self._outcomes: list[OutcomeResult] = []
        self._alerts: list[AlertResult] = []
        self._rules: list[AlertResult] = []

    def begin(self, exam: Exam) -> None:
        self._exams = self._exams or [exam]
        self._splits += 1
        for name, predicted in time_baselines(exam).items():
            self._baselines[name].append(times.point_answers(exam, predicted))

    def enter(self, exam: Exam, entrant: Entrant) -> None:
        model = entrant.model
        forecasts = list(_forecasts(model, exam.for_model(model).moments))
        if entrant.time_name:
            remaining = np.concatenate([forecast.remaining for forecast in forecasts])
            self._times[entrant.time_name].append(
                times.ranged_answers(exam, remaining, entrant.training_seconds)
            )
            self._backtest(exam, entrant.time_name, model)
        chances = [forecast.outcome for forecast in forecasts if forecast.outcome is not None]
        if entrant.outcome_name and chances:
            threshold = model.alarms.outcome_threshold
            self._outcomes += outcomes.outcome_results(
                exam, entrant.outcome_name, np.concatenate(chances), threshold
            )

    def evaluation(self) -> Evaluation:
        exam = self._exams[0]
        split, cases, states = exam.split, exam.test.cases, exam.states
        return Evaluation(
            process=split.process.name,
            protocol=split.protocol,
            splits=self._splits,
            training_cases=len(split.learn.case_ids()),
            test_cases=len(cases),
            unfinished_test_cases=int((cases["ended"] == NO_TIME).sum()),
            cut_off_share=exam.cut_off_share,
            states="supplied" if states.supplied else f"{states.abstraction}, horizon {states.horizon}",
            times=[
                *(times.time_result(name, answers) for name, answers in self._times.items()),
                *(
                    times.time_result(name, answers, baseline=True)
                    for name, answers in self._baselines.items()
                ),
            ],
            outcomes=[*self._outcomes, *outcomes.baseline_results(exam)] if self._outcomes else [],
            alerts=[*self._alerts, *self._rules],
        )

    def _backtest(self, exam: Exam, name: str, model: Model) -> None:
        cases = backtest.judged_cases(exam.test)
        if (cases["late"] != UNKNOWN).any():
            replayed = backtest.replay(exam, model)
            self._alerts.append(backtest.model_alerts(name, model, replayed, cases))
            self._rules = self._rules or list(backtest.rule_alerts(replayed, cases))
        elif model.process.sla:
            note("No backtest: the log ends before the test cases' deadlines, or the SLA applies to none")


def _forecasts(model: Model, moments: Moments) -> Iterator[Forecast]:
    for start in range(0, len(moments), _MOMENTS_AT_ONCE):
        yield model.forecast(moments.take(slice(start, start + _MOMENTS_AT_ONCE)))
