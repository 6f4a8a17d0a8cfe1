"""Choosing the bins of each feature."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.binning import CATEGORY, Binning, Table
from stream_app.forecast.predictors import Floats

_BINS = 48
_ROWS_FOR_EDGES = 10_000
_FEWEST_CASES = 10
_PRIOR_CASES = 20
MOST_COLUMNS = 255


def learn_binning(
    table: Table,
    sizes: Mapping[int, int],
    target: Floats,
    case: NDArray[np.int32],
    without: Collection[int] = (),
) -> Binning:
    """`sizes` lists the categories. Their codes are ranked by `target`, so that thresholds can group them."""
    columns, edges, ranks = [], [np.empty(0, np.float32)], [np.empty(0, np.uint8)]
    for feature, values in enumerate(table):
        if feature in without or (values == values[0]).all():
            continue
        if feature in sizes:
            columns.append((feature, CATEGORY, sum(map(len, ranks))))
            ranks.append(_ranks(values.astype(np.intp), sizes[feature], target, case))
        elif len(found := _edges(values[:: len(values) // _ROWS_FOR_EDGES + 1])):
            columns.append((feature, len(found), sum(map(len, edges))))
            edges.append(found)
    kept = np.array(columns[:MOST_COLUMNS], np.int32).reshape(-1, 3)
    return Binning(kept, np.concatenate(edges), np.concatenate(ranks))


def _edges(values: NDArray[np.float32]) -> NDArray[np.float32]:
    known = np.sort(values[~np.isnan(values)])
    distinct = np.unique(known)
    if len(distinct) > _BINS:
        # A value that many rows share, such as 0, must not use up the bins of the others.
        spread = np.sort(np.concatenate([known[::4], distinct]))
        distinct = np.unique(spread[np.arange(_BINS) * len(spread) // _BINS])
    return distinct[1:] if len(known) == len(values) else distinct


def _ranks(codes: NDArray[np.intp], size: int, target: Floats, case: NDArray[np.int32]) -> NDArray[Any]:
    cases = np.bincount(np.unique(case.astype(np.int64) * size + codes) % size, minlength=size)
    rows = np.bincount(codes, minlength=size)
    effect = np.bincount(codes, target - target.mean(), size) / np.maximum(rows, 1)
    effect = np.where(cases < _FEWEST_CASES, 0, effect * cases / (cases + _PRIOR_CASES))
    distinct, rank = np.unique(effect, return_inverse=True)
    return (rank * min(_BINS, len(distinct)) // len(distinct)).astype(np.uint8)
