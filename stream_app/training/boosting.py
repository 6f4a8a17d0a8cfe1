"""Boosting one output: how many trees to keep and how far to trust them, as held-out cases show."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from stream_app.forecast.odds import logistic
from stream_app.forecast.predictors import Floats
from stream_app.training.trees import Rows, Tree, forest_of, grow

_SETTINGS = {"num_leaves": 31, "min_data_in_leaf": 50, "feature_fraction": 0.5}
_ODDS = {"objective": "binary", "learning_rate": 0.07, "lambda_l2": 30, "min_sum_hessian_in_leaf": 2}
_CHECKS = 10
_NEGLIGIBLE = 0.002  # of the loss: not worth more trees
_MANY_ROWS = 40_000

T = TypeVar("T")


class Choice(NamedTuple):
    rounds: int
    trust: float = 1.0
    """What the trees' values are multiplied by. At 0 the states' own figures stand."""
    loss: float = 0.0


class Goal(NamedTuple):
    level: float | None
    """The quantile to find of a time's square root, or None for the log odds of an event."""
    rounds: int
    """The most, for a small log. A large one gets twice as many."""
    seed: int
    trusts: tuple[float, ...] = (1.0,)

    def tune(self, rows: Rows, held_out: Rows) -> tuple[list[Tree], Choice]:
        trees = self.fit(rows, Choice(self.rounds * (2 if len(rows.target) > _MANY_ROWS else 1)))
        choice = self._choose(trees, held_out) if len(held_out.target) else Choice(len(trees) // 2)
        return scaled(trees[: choice.rounds], choice.trust), choice

    def fit(self, rows: Rows, choice: Choice) -> list[Tree]:
        if self.level is None:
            settings = _ODDS
        else:
            settings = {
                "objective": "quantile",
                "alpha": self.level,
                "learning_rate": min(0.15, 7 / self.rounds),
            }
        return scaled(grow(rows, choice.rounds, {**_SETTINGS, **settings, "seed": self.seed}), choice.trust)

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
        if self.level is None:
            losses = np.logaddexp(0, np.where(rows.target, -scores, scores))
        else:
            errors = rows.target**2 - np.maximum(scores, 0) ** 2
            losses = np.maximum(self.level * errors, (self.level - 1) * errors)
        return float(np.average(losses, weights=rows.weights))


def scaled(trees: Iterable[Tree], factor: float) -> list[Tree]:
    return [Tree(tree.splits, tree.values * factor) for tree in trees]


def side_by_side(jobs: Iterable[Callable[[], T]]) -> list[T]:
    """LightGBM lets go of the interpreter, so threads use the cores. The results do not depend on how many."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda job: job(), jobs))


def platt(log_odds: Floats, happened: Floats, weights: Floats, cases: int) -> tuple[float, float]:
    """The slope and shift that calibrate log odds. With few cases they stay near 1 and 0."""
    line, inputs = np.array([1.0, 0.0]), np.column_stack([log_odds, np.ones(len(log_odds))])
    weights, prior = weights * cases / max(weights.sum(), 1e-9), 20.0
    for _ in range(30):
        chance = logistic(inputs @ line)
        gradient = inputs.T @ (weights * (chance - happened)) + prior * (line - [1, 0])
        curvature = (inputs.T * weights * chance * (1 - chance)) @ inputs + prior * np.eye(2)
        line -= np.linalg.solve(curvature, gradient).clip(-0.3, 0.3)
    return max(0.1, float(line[0])), float(line[1])
