"""Choosing one setting for all states, by five-fold cross-validation within each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.progress import task as progress
from stream_app.training.classical.learners import Setting
from stream_app.training.classical.tasks import FOLDS, Task
from stream_app.training.examples import Examples

State = tuple[Examples, int]
"""A sample of a state's examples, and how many it has in all."""


def cross_validate(task: Task, settings: Sequence[Setting], states: Sequence[State]) -> list[dict[str, Any]]:
    """Each setting with its scores, which are averaged over the states by size. The best comes first."""
    trials = []
    with progress("Cross-validating", total=len(settings)) as advance:
        for setting in settings:
            scores = [task.scores(_out_of_fold(task, setting, sample), sample) for sample, _ in states]
            sizes = [size for _, size in states]
            means = {
                name: float(np.average([each[name] for each in scores], weights=sizes)) for name in scores[0]
            }
            trials.append({"setting": setting, **means})
            advance(1)
    return sorted(trials, key=lambda trial: -task.sign * trial[task.measure])


def _out_of_fold(task: Task, setting: Setting, examples: Examples) -> NDArray[np.float64]:
    folds, outputs = folds_of(examples.case, task.strata(examples), task.seed), []
    for fold in range(FOLDS):
        estimator, scales = task.fit(setting, examples.take(folds != fold))
        outputs.append(estimator.predict(task.columns.of(examples.moments.take(folds == fold))) * scales)
    return np.concatenate(outputs)[folds.argsort(kind="stable").argsort()]


def folds_of(case: NDArray[np.int32], strata: NDArray[Any], seed: int) -> NDArray[np.intp]:
    """Whole cases are dealt out, since one that returns to a state would otherwise be tested on itself."""
    _, first, number = np.unique(case, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), strata[first]))
    return (order.argsort() % FOLDS)[number]
