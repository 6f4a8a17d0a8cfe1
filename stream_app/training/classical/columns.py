"""Choosing the columns, from training cases only. Rare category values are summarised by their outcomes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stream_app.forecast.classical.per_state import Columns, numbers_of
from stream_app.forecast.vocabulary import FIRST_CODE, UNSEEN
from stream_app.training.examples import Examples

_COMMON_CASES = 20
_COMMON_COLUMNS = 120  # shared out among the attributes
_CASES_TO_SUMMARISE = 3  # with fewer, nearly every value would seem to decide the outcome


def learn_columns(events: Examples) -> Columns:
    numbers = np.ma.masked_invalid(numbers_of(events.moments))
    deviations = numbers.std(axis=0).filled(0)
    categories = events.moments.vocabulary.categories.values()
    places, width = [], numbers.shape[1]
    for codes, names in zip(events.moments["values"].T, categories, strict=False):
        groups = _groups(
            events, codes.astype(np.int32), FIRST_CODE + len(names), _COMMON_COLUMNS // len(categories)
        )
        places.append((width + groups).astype(np.int16))
        width += groups.max() + 1
    return Columns(numbers.mean(axis=0).filled(0), np.where(deviations > 0, deviations, 1), tuple(places))


def _groups(events: Examples, codes: NDArray[np.int32], size: int, most: int) -> NDArray[np.intp]:
    """A group for each common value, one for the rare ones that always led to each outcome, and the rest."""
    rows = pl.DataFrame({"code": codes, "case": events.case, "outcome": events.of_case("outcome")})
    values = (
        rows.filter(pl.col("code") != UNSEEN)
        .group_by("code")
        .agg(cases=pl.n_unique("case"), outcomes=pl.n_unique("outcome"), outcome=pl.first("outcome"))
        .sort("cases", "code", descending=[True, False])
    )
    labels = np.full(size, -1)
    for rank, (code, cases, outcomes, outcome) in enumerate(values.rows()):
        if cases >= _COMMON_CASES and rank < max(most, 2):
            labels[code] = code
        elif cases >= _CASES_TO_SUMMARISE and outcomes == 1 and outcome >= 0:
            labels[code] = size + outcome
    return np.unique(labels, return_inverse=True)[1]
