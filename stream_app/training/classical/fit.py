"""Fitting a scikit-learn model for each state."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.classical.per_state import PerState, StateClassifiers, StateRegressors
from stream_app.forecast.state_index import GLOBAL_HEAD, StateIndex
from stream_app.progress import task as progress
from stream_app.training.average import members
from stream_app.training.classical.choice import cross_validate
from stream_app.training.classical.columns import learn_columns
from stream_app.training.classical.learners import CLASSIFIERS, REGRESSORS, Learner, Setting
from stream_app.training.classical.tasks import Classification, Regression, Task
from stream_app.training.examples import Examples
from stream_app.training.material import Material, events_of, undecided
from stream_app.training.states import place

_ROWS_IN_ALL = 200_000
_FEWEST_ROWS = 500
_FEWEST_CASES = 10
# What cross-validation takes, without and with `--search`: the largest states, and rows of each.
_BRIEF, _THOROUGH = (3, 1_000), (20, 2_000)

P = TypeVar("P", bound=PerState)
Rows = NDArray[np.intp]


def fit_regressors(learner: Learner, material: Material) -> StateRegressors:
    events = events_of(material.fit)
    task = Regression(learner, learn_columns(events), material.seed)
    return _fit(StateRegressors, task, events, material, "regressors")


def fit_classifiers(learner: Learner, material: Material) -> StateClassifiers:
    events = undecided(events_of(material.fit))
    task = Classification(learner, learn_columns(events), material.seed)
    return _fit(StateClassifiers, task, events, material, "classifiers")


def _by_name(fit: Callable[..., PerState], learners: dict[str, Learner]) -> SimpleNamespace:
    return SimpleNamespace(**{name.replace("-", "_"): partial(fit, each) for name, each in learners.items()})


# What the recipes name, such as `regressors.random_forest`.
regressors, classifiers = _by_name(fit_regressors, REGRESSORS), _by_name(fit_classifiers, CLASSIFIERS)


def _fit(kind: type[P], task: Task, events: Examples, material: Material, note: str) -> P:
    random = np.random.default_rng(material.seed)
    states = [random.permutation(rows) for rows in members(events, material.states)]
    most = min(task.learner.most_rows, max(_FEWEST_ROWS, _ROWS_IN_ALL // len(states)))
    own = [
        head
        for head, rows in enumerate(states)
        if head == GLOBAL_HEAD or len(np.unique(events.case[rows])) >= _FEWEST_CASES
    ]
    served = np.bincount(events.moments["head"], minlength=len(states))
    largest = [(states[head], int(served[head])) for head in sorted(own, key=lambda head: -served[head])]
    setting, trials = _choose(task, events, largest, bool(material.options.get("search")))
    material.notes[note] = {"setting": setting, "cross_validation": trials, "models": len(own)}
    fitted = []
    with progress("Fitting each state", total=len(own)) as advance:
        for head in own:
            sample = events.take(states[head][:most])
            fitted.append(task.fit(setting, sample) if task.learnable(sample) else task.constant(sample))
            advance(1)
    estimators, scales = zip(*fitted, strict=True)
    return kind(task.columns, estimators, _serving(own, states, events, material.states), np.array(scales))


def _choose(
    task: Task, events: Examples, largest: list[tuple[Rows, int]], search: bool
) -> tuple[Setting, list[dict[str, Any]]]:
    most_states, most_rows = _THOROUGH if search else _BRIEF
    taken = ((events.take(rows[:most_rows]), size) for rows, size in largest if size)
    samples = list(islice(((sample, size) for sample, size in taken if task.learnable(sample)), most_states))
    trials = cross_validate(task, samples) if samples else []
    return trials[0]["setting"] if trials else task.settings()[0], trials


def _serving(own: list[int], states: list[Rows], events: Examples, index: StateIndex) -> NDArray[np.int32]:
    """A state without a model takes that of a shorter horizon which holds it whole, or the whole log's."""
    places = {head: number for number, head in enumerate(own)}
    heads = place(events, index).heads(index)

    def serves(head: int) -> int:
        around = heads[states[head]]
        holding = around[0][(around == around[0]).all(axis=0)].tolist() if len(around) else [head]
        wider = holding[holding.index(head) :]
        return next((places[each] for each in wider if each and each in places), places[GLOBAL_HEAD])

    return np.array([places[GLOBAL_HEAD], *map(serves, range(GLOBAL_HEAD + 1, len(states)))], dtype=np.int32)
