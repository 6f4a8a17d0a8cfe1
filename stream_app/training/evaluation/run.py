"""Running an evaluation: train each predictor on some cases, and measure it on the others."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from stream_app.errors import InputError
from stream_app.forecast.model import Model
from stream_app.logs.event_log import EventLog
from stream_app.process.definition import Process
from stream_app.process.process_file import amended
from stream_app.progress import note
from stream_app.training.evaluation.exam import Exam
from stream_app.training.evaluation.protocols import Split, splits
from stream_app.training.evaluation.results import Evaluation
from stream_app.training.evaluation.scoreboard import Entrant, Scoreboard
from stream_app.training.recipes import OUTCOME_PREDICTORS, TIME_PREDICTORS, recipe_named
from stream_app.training.train import train

_DEFAULT_OUTCOME_PREDICTOR = "boosted"
_FILLER = "average"  # the quickest, for the half of a model that is not being measured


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
    if not predictors:
        raise InputError("expected at least one predictor to evaluate, found none")
    if outcome_predictors and (process.outcome is None or protocol == "aets"):
        raise InputError(
            "an outcome predictor needs [outcome] in the process file, and the strict or holdout protocol"
        )
    for names, recipes in ((predictors, TIME_PREDICTORS), (outcome_predictors, OUTCOME_PREDICTORS)):
        for name in names:  # a wrong name or a missing extra shows before any training
            recipe_named(name, recipes).load()
    time_names = list(dict.fromkeys(predictors))
    outcome_names = list(dict.fromkeys(outcome_predictors or [_DEFAULT_OUTCOME_PREDICTOR]))
    return _measure(
        (Exam(split), _entrants(split, time_names, outcome_names, seed, options))
        for split in splits(log, process, protocol, seed)
    )


def assess(model: Model, earlier: EventLog, later: EventLog) -> Evaluation:
    """Measure a model that was trained on `earlier`, from which the baselines learn too."""
    return assess_split(model, Split("strict", model.process, earlier, later))


def assess_split(model: Model, split: Split) -> Evaluation:
    names = model.metrics["predictor"], model.metrics["outcome_predictor"]
    return _measure([(Exam(split), [Entrant(model, *names, None)])])


def _entrants(
    split: Split,
    time_names: list[str],
    outcome_names: list[str],
    seed: int,
    options: Mapping[str, Any] | None,
) -> Iterator[Entrant]:
    """One predictor is trained as `train` would. Several are each trained alone, so that their times compare.

    A model's states are its time predictor's, so every outcome predictor gets those of the first.
    """

    def trained(process: Process, time_name: str | None, outcome_name: str | None) -> Entrant:
        note(f"Evaluating {time_name or outcome_name}")
        names = time_name or _FILLER, (outcome_name or _FILLER) if process.outcome else None
        started = time.process_time()
        model = train(split.learn, process, *names, seed, validation=split.validation, options=options)
        return Entrant(model, time_name, outcome_name, time.process_time() - started)

    waiting = list(outcome_names) if split.process.outcome else []
    first = trained(split.process, time_names[0], waiting.pop(0) if waiting and not time_names[1:] else None)
    yield first
    yield from (trained(split.process, name, None) for name in time_names[1:])
    for name in waiting:
        yield trained(_in_states_of(first.model, split.process), None, name)


def _in_states_of(model: Model, process: Process) -> Process:
    states = model.states
    if states.supplied:
        return process
    return amended(process, states={"abstraction": states.abstraction, "horizon": states.horizon})


def _measure(rounds: Iterable[tuple[Exam, Iterable[Entrant]]]) -> Evaluation:
    board = Scoreboard()
    for exam, entrants in rounds:
        board.begin(exam)
        for entrant in entrants:
            board.enter(exam, entrant)
    return board.evaluation()
