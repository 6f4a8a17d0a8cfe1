"""Measuring what is usual, for the reasons that alerts give."""

import numpy as np

from stream_app.forecast.reasons import Norms
from stream_app.forecast.state_index import StateIndex
from stream_app.training.average import members
from stream_app.training.examples import Examples
from stream_app.training.material import silences


def learn_norms(events: Examples, states: StateIndex) -> Norms:
    remaining, gaps = events.remaining, silences(events)
    groups = [rows if len(rows) else slice(None) for rows in members(events, states)]
    categories = len(events.moments.vocabulary.categories)
    values = [
        np.bincount(column.astype(int)).argmax() if place < categories else _median(column[~np.isnan(column)])
        for place, column in enumerate(events.moments["values"].T)
    ]
    return Norms(
        np.array([np.quantile(gaps[rows], 0.9) for rows in groups]),
        np.array([np.median(remaining[rows]) for rows in groups]),
        np.array(values, dtype=np.float32),
    )


def _median(known: np.typing.NDArray[np.float32]) -> float:
    return float(np.quantile(known, 0.5, method="lower")) if len(known) else np.nan
