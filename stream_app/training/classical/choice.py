"""Choosing one setting for all states, by five-fold cross-validation within each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.progress import task as progress
from stream_app.training.classical.columns import learn_columns
from stream_app.training.classical.tasks import FOLDS, Task
from stream_app.training.examples import Examples

State = tuple[Examples, int]
"""A sample of a state's examples, and how many it has in all."""


def cross_validate(task: Task, states: Sequence[State]) -> list[dict[str, Any]]:
    """Each setting with its scores, which are averaged over the states by size. The best comes first."""
    by_state = []
    with progress("Cross-validating", total=len(states)) as advance:
        for sample, _ in states:
            by_state.append([task.scores(outputs, sample) for outputs in _out_of_fold(task, sample)])
            advance(1)
    sizes, trials = [size for _, size in states], list[dict[str, Any]]()
    for setting, *scores in zip(task.settings(), *by_state, strict=True):
        means = {
            name: float(np.average([each[name] for each in scores], weights=sizes)) for name in scores[0]
        }
        trials.append({"setting": setting, **means})
    return sorted(trials, key=lambda trial: -task.sign * trial[task.measure])


def _out_of_fold(task: Task, examples: Examples) -> NDArray[np.float64]:
    """By setting, example and output."""
    folds, outputs = folds_of(examples.case, task.strata(examples), task.seed), []
    for fold in range(FOLDS):
        taught = examples.take(folds != fold)
        blind = replace(task, columns=learn_columns(taught))  # rare values are grouped by their outcomes
        asked = blind.columns.of(examples.moments.take(folds == fold))
        fitted = (blind.fit(setting, taught) for setting in task.settings())
        outputs.append([estimator.predict(asked) * scales for estimator, scales in fitted])
    return np.concatenate(outputs, axis=1)[:, folds.argsort(kind="stable").argsort()]


def folds_of(case: NDArray[np.int32], strata: NDArray[Any], seed: int) -> NDArray[np.intp]:
    """Whole cases are dealt out, since one that returns to a state would otherwise be tested on itself."""
    _, first, number = np.unique(case, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), strata[first]))
    return (order.argsort() % FOLDS)[number]
