"""Growing trees with LightGBM, and keeping them in our own form."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import Bins
from stream_app.forecast.predictors import Floats
from stream_app.forecast.trees import Forest

_SETTINGS = {
    "num_threads": 1,  # OpenMP's threads spin, and crawl on a busy machine
    "deterministic": True,
    "force_col_wise": True,
    "use_missing": False,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "boost_from_average": False,
    "metric": "None",
    "verbosity": -1,
    "feature_fraction": 0.5,
}
_LEAF_ROWS = 50
_LEAF_CASES = 10  # one long case has rows enough to fill a leaf, which would learn it by heart


class Tree(NamedTuple):
    splits: NDArray[np.uint8]
    values: Floats


class Rows(NamedTuple):
    bins: Bins
    target: NDArray[Any]
    weights: Floats
    start: Floats
    """The score before the first tree."""
    cases: int


def grow(rows: Rows, rounds: int, settings: Mapping[str, Any]) -> list[Tree]:
    if not (rounds and rows.bins.size and np.ptp(rows.bins, axis=1).any()):
        return []
    leaf_rows = max(_LEAF_ROWS, _LEAF_CASES * len(rows.target) // rows.cases)
    settings = {**_SETTINGS, "min_data_in_leaf": leaf_rows, **settings}
    weights = rows.weights / rows.weights.mean()
    data = lightgbm.Dataset(
        rows.bins.T.astype(np.float32), rows.target, weight=weights, init_score=rows.start
    )
    text = lightgbm.train(settings, data, rounds).model_to_string()
    return [_tree(block) for block in text.partition("end of trees")[0].split("\nTree=")[1:]]


def forest_of(outputs: Sequence[Iterable[Tree]]) -> Forest:
    trees = [(output, tree) for output, grown in enumerate(outputs) for tree in grown]
    most = max((len(tree.splits) for _, tree in trees), default=0)
    splits, values = np.zeros((len(trees), most, 3), np.uint8), np.zeros((len(trees), most + 1), np.float32)
    for number, (_, tree) in enumerate(trees):
        splits[number, : len(tree.splits)], values[number, : len(tree.values)] = tree
    sizes = np.array([(output, len(tree.splits)) for output, tree in trees], np.int32).reshape(-1, 2)
    return Forest(len(outputs), sizes, splits, values)


def _tree(block: str) -> Tree:
    lists = {key: text.split() for key, _, text in (line.partition("=") for line in block.splitlines())}
    # LightGBM leaves a divided leaf's number with its left half, however often that is divided again.
    leaves = [int(child) for child in lists["left_child"]]
    for split in reversed(range(len(leaves))):
        leaves[split] = ~leaves[split] if leaves[split] < 0 else leaves[leaves[split]]
    columns, thresholds = (np.array(lists[key], float) for key in ("split_feature", "threshold"))
    return Tree(
        np.array([leaves, columns, thresholds]).T.astype(np.uint8), np.array(lists["leaf_value"], float)
    )
