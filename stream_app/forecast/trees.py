"""Boosted trees over binned features.

A tree is the list of its splits in the order in which it grew: split `i` moves the rows of one leaf whose bin
passes a threshold to the new leaf `i + 1`. Replaying that list needs no branches, so for a batch it
vectorises. A few rows walk down the tree instead, and reach the same leaves.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stream_app.compiled.kernels import ByteCube, ByteMatrix, Bytes, Float32Matrix, Int32Matrix, kernel
from stream_app.forecast.binning import Bins
from stream_app.forecast.parts import Part

_FEW_ROWS = 16
_NO_SPLIT = 255


@dataclass(frozen=True, eq=False)
class Forest(Part):
    outputs: int
    trees: NDArray[np.int32]
    """For each tree: the output that it adds to, and its number of splits."""
    splits: NDArray[np.uint8]
    """By tree and split: the leaf that it divides, the column and the threshold."""
    values: NDArray[np.float32]
    """By tree and leaf."""

    def scores(self, bins: Bins) -> NDArray[np.float32]:
        """By output and row."""
        count = bins.shape[1]
        scores = np.zeros((self.outputs, count), np.float32)
        _add_trees(
            bins, self.trees, self.splits, self._onward, self.values, np.empty(count, np.uint8), scores
        )
        return scores

    @cached_property
    def _onward(self) -> NDArray[np.uint8]:
        """By tree and split: the next split of the rows that stay, and of those that move."""
        trees, steps, _ = self.splits.shape
        onward = np.empty((trees, steps, 2), np.uint8)
        of_leaf, tree = np.full((trees, steps + 1), _NO_SPLIT, np.uint8), np.arange(trees)
        for step in reversed(range(steps)):
            leaf = self.splits[:, step, 0]
            onward[:, step, 0], onward[:, step, 1] = of_leaf[tree, leaf], of_leaf[:, step + 1]
            of_leaf[tree, leaf] = np.where(step < self.trees[:, 1], step, _NO_SPLIT)
        return onward


@kernel
def _add_trees(
    bins: ByteMatrix,
    trees: Int32Matrix,
    splits: ByteCube,
    onward: ByteCube,
    values: Float32Matrix,
    leaf: Bytes,
    scores: Float32Matrix,
) -> None:
    count = len(leaf)
    for tree in range(len(trees)):
        for row in range(count):
            leaf[row] = 0
        if count > _FEW_ROWS:
            for step in range(trees[tree, 1]):
                old, column, threshold = splits[tree, step, 0], splits[tree, step, 1], splits[tree, step, 2]
                new = np.uint8(step + 1)
                for row in range(count):
                    here = leaf[row]
                    leaf[row] = new if (here == old) & (bins[column, row] > threshold) else here
        elif trees[tree, 1]:
            for row in range(count):
                at, here = np.uint8(0), np.uint8(0)
                while at != _NO_SPLIT:
                    moves = bins[splits[tree, at, 1], row] > splits[tree, at, 2]
                    here = np.uint8(at + 1) if moves else here
                    at = onward[tree, at, np.uint8(moves)]
                leaf[row] = here
        output = np.uint8(trees[tree, 0])
        for row in range(count):
            scores[output, row] += values[tree, leaf[row]]
