"""What can be said with no model: one figure for the whole log, or one for each state."""

import numpy as np
import polars as pl

from stream_app.forecast.moments import UNDECIDED
from stream_app.forecast.predictors import Floats
from stream_app.training.evaluation.exam import Exam
from stream_app.training.examples import Examples
from stream_app.training.states import place

CONSTANT_MEDIAN, STATE_MEDIAN, STATE_MEAN = "constant median", "per-state median", "per-state mean"
CONSTANT_RATE, STATE_RATE = "constant rate", "per-state rate"

_MIN_CASES = 10


class Lookup:
    """A figure from the past examples in each asked example's state.

    A state that fewer than ten cases were in gives way to a shorter horizon, then to the whole log. The
    `aets` protocol follows its paper instead: any state that was seen, or else the whole log.
    """

    def __init__(self, exam: Exam, past: Examples, asked: Examples) -> None:
        plain = exam.split.protocol == "aets"
        self._min_cases, levels = (1, slice(1)) if plain else (_MIN_CASES, slice(None))
        known, wanted = place(past, exam.states), place(asked, exam.states)
        numbers = {state: number for number, state in enumerate(known.candidates)}
        self._states, self._case = len(numbers), past.case
        self._past = known.candidate[:, levels]
        self._asked = np.array([numbers.get(state, -1) for state in wanted.candidates])[
            wanted.candidate[:, levels]
        ]

    def __call__(self, values: Floats, statistic: pl.Expr) -> Floats:
        """`statistic` is of the column "value"."""
        found = np.full(len(self._asked), pl.DataFrame({"value": values}).select(statistic).item())
        for past, asked in zip(self._past.T[::-1], self._asked.T[::-1], strict=True):
            rows = pl.DataFrame({"state": past, "case": self._case, "value": values})
            states = rows.group_by("state").agg(statistic, pl.n_unique("case"))
            states = states.filter(pl.col("case") >= self._min_cases)
            table = np.full(self._states + 1, np.nan)
            table[states["state"].to_numpy()] = states["value"].to_numpy()
            found = np.where(np.isnan(table[asked]), found, table[asked])
        return found


def time_baselines(exam: Exam) -> dict[str, Floats]:
    """Seconds from the latest event to the end, for each test moment."""
    remaining, lookup = exam.past.remaining, Lookup(exam, exam.past, exam.test)
    return {
        STATE_MEDIAN: lookup(remaining, pl.median("value")),
        STATE_MEAN: lookup(remaining, pl.mean("value")),
        CONSTANT_MEDIAN: np.full(len(exam.test), np.median(remaining)),
    }


def undecided_past(exam: Exam) -> Examples:
    return exam.past.take(exam.past.moments["outcome"] == UNDECIDED)


def outcome_baselines(exam: Exam, asked: Examples) -> dict[str, Floats]:
    """The share of each class, a column each."""
    past = undecided_past(exam)
    lookup = Lookup(exam, past, asked)
    classes = range(len(past.moments.vocabulary.classes))
    happened = [(past.of_case("outcome") == code).astype(np.float64) for code in classes]
    return {
        STATE_RATE: np.column_stack([lookup(column, pl.mean("value")) for column in happened]),
        CONSTANT_RATE: np.tile(np.mean(happened, axis=1), (len(asked), 1)),
    }
