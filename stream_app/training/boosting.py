"""Boosting one output: how many trees to keep and how far to trust them, as held-out cases show."""

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from stream_app.forecast.predictors import Floats
from stream_app.training.trees import Rows, Tree, forest_of, grow

ODDS = {"objective": "binary", "lambda_l2": 30, "min_sum_hessian_in_leaf": 2}
_CHECKS = 10
_NEGLIGIBLE = 0.001  # of the loss: not worth more trees

T = TypeVar("T")


class Choice(NamedTuple):
    rounds: int
    trust: float = 1.0
    """What the trees' values are multiplied by. At 0 the states' own figures stand."""
    loss: float = 0.0


class Goal(NamedTuple):
    settings: Mapping[str, Any]
    """LightGBM's. With `alpha` it finds that quantile of a time's square root; without, log odds."""
    rounds: int
    seed: int
    trusts: tuple[float, ...] = (1.0,)

    def tune(self, rows: Rows, held_out: Rows) -> tuple[list[Tree], Choice]:
        trees = self.fit(rows, Choice(self.rounds))
        choice = self._choose(trees, held_out) if len(held_out.target) else Choice(len(trees) // 2)
        return scaled(trees[: choice.rounds], choice.trust), choice

    def fit(self, rows: Rows, choice: Choice) -> list[Tree]:
        return scaled(grow(rows, choice.rounds, {**self.settings, "seed": self.seed}), choice.trust)

    def _choose(self, trees: list[Tree], held_out: Rows) -> Choice:
        choices, added = (
            [Choice(0, 1.0, self._loss(held_out, held_out.start))],
            np.zeros(len(held_out.target)),
        )
        stride = max(1, len(trees) // _CHECKS)
        for done in range(0, len(trees), stride):
            added += forest_of([trees[done : done + stride]]).scores(held_out.bins)[0]
            losses = ((trust, self._loss(held_out, held_out.start + trust * added)) for trust in self.trusts)
            choices += [Choice(done + stride, trust, loss) for trust, loss in losses]
        least = min(choice.loss for choice in choices)
        return next(choice for choice in choices if choice.loss <= least * (1 + _NEGLIGIBLE))

    def _loss(self, rows: Rows, scores: Floats) -> float:
        if (level := self.settings.get("alpha")) is None:
            losses = np.logaddexp(0, np.where(rows.target, -scores, scores))
        else:
            errors = rows.target**2 - np.maximum(scores, 0) ** 2
            losses = np.maximum(level * errors, (level - 1) * errors)
        return float(np.average(losses, weights=rows.weights))


def scaled(trees: Iterable[Tree], factor: float) -> list[Tree]:
    return [Tree(tree.splits, tree.values * factor) for tree in trees]


def side_by_side(jobs: Iterable[Callable[[], T]]) -> list[T]:
    """LightGBM lets go of the interpreter, so threads use the cores. Results do not depend on how many."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda job: job(), jobs))
