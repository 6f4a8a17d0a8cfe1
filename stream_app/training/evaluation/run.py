"""Running an evaluation: train, ask every model the same questions, and set the baselines beside them."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from stream_app.forecast.model import Forecast, Model
from stream_app.forecast.moments import Moments
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.times import NO_TIME
from stream_app.progress import note
from stream_app.training.evaluation import backtest, outcomes, times
from stream_app.training.evaluation.baselines import time_baselines
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.protocols import Split, splits
from stream_app.training.evaluation.results import AlertResult, Evaluation, OutcomeResult
from stream_app.training.examples import UNKNOWN
from stream_app.training.recipes import OUTCOME_PREDICTORS, TIME_PREDICTORS, recipe_named
from stream_app.training.train import train

_DEFAULT_OUTCOME_PREDICTOR = "boosted"
_FILLER = "average"  # the quickest, for the half of a model that is not being measured
_MOMENTS_AT_ONCE = 20_000


class _Entrant(NamedTuple):
    model: Model
    time_name: str | None
    outcome_name: str | None
    training_seconds: float | None


def evaluate(
    log: EventLog,
    process: Process,
    predictors: Sequence[str] = ("auto",),
    protocol: str = "strict",
    outcome_predictors: Sequence[str] = (),
    seed: int = 0,
    options: Mapping[str, Any] | None = None,
) -> Evaluation:
    """Train each predictor on some of the log's cases, and measure it on the others."""
    for names, recipes in ((predictors, TIME_PREDICTORS), (outcome_predictors, OUTCOME_PREDICTORS)):
        for name in names:  # a wrong name or a missing extra shows before any training
            recipe_named(name, recipes).load()
    pairs = list(
        zip_longest(
            dict.fromkeys(predictors), dict.fromkeys(outcome_predictors or [_DEFAULT_OUTCOME_PREDICTOR])
        )
    )
    return _measure(
        (Exam(split), _entrants(split, pairs, seed, options))
        for split in splits(log, process, protocol, seed)
    )


def assess(model: Model, earlier: EventLog, later: EventLog) -> Evaluation:
    """Measure a model that was trained on `earlier`, from which the baselines learn too."""
    name = model.metrics.get("predictor", "model")
    return _measure(
        [(Exam(Split("strict", model.process, earlier, later)), [_Entrant(model, name, "model", None)])]
    )


def _entrants(
    split: Split, pairs: list[tuple[str | None, str | None]], seed: int, options: Mapping[str, Any] | None
) -> Iterator[_Entrant]:
    for time_name, outcome_name in pairs:
        if time_name or split.process.outcome:
            note(f"Evaluating {time_name or outcome_name}")
            started = time.process_time()
            model = train(
                split.learn,
                split.process,
                time_name or _FILLER,
                outcome_name or _FILLER,
                seed,
                validation=split.validation,
                options=options,
            )
            yield _Entrant(model, time_name, outcome_name, time.process_time() - started)


def _measure(rounds: Iterable[tuple[Exam, Iterable[_Entrant]]]) -> Evaluation:
    board = _Scoreboard()
    for exam, entrants in rounds:
        board.begin(exam)
        for entrant in entrants:
            board.enter(exam, entrant)
    return board.evaluation()


class _Scoreboard:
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

    def enter(self, exam: Exam, entrant: _Entrant) -> None:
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
        cases = exam.test.cases
        if (cases["late"] != UNKNOWN).any():
            replayed = backtest.replay(exam, model)
            self._alerts.append(backtest.model_alerts(name, model, replayed, cases))
            self._rules = self._rules or list(backtest.rule_alerts(replayed, cases))


def _forecasts(model: Model, moments: Moments) -> Iterator[Forecast]:
    for start in range(0, len(moments), _MOMENTS_AT_ONCE):
        yield model.forecast(moments.take(slice(start, start + _MOMENTS_AT_ONCE)))
