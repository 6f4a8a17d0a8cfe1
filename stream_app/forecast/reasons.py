"""Why a warning was raised.

Each fact about the case is taken away in turn and the predictor is asked again. The facts without which the
risk falls furthest are the reasons. That works alike for every predictor.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import Moments
from stream_app.forecast.odds import logit
from stream_app.forecast.parts import Part
from stream_app.forecast.predictors import Floats
from stream_app.forecast.state_index import GLOBAL_HEAD
from stream_app.forecast.vocabulary import ABSENT, FIRST_CODE, UNSEEN, Vocabulary
from stream_app.process.times import SECOND
from stream_app.wording import span

MOST_REASONS = 3
_LEAST_EFFECT = 0.05  # in log odds
_LEAST_SHARE_OF_STRONGEST = 0.1

Rows = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Norms(Part):
    """What is usual, to compare a case with."""

    long_silence: Floats
    """By head, the seconds within which 9 in 10 cases have their next event."""
    remaining: Floats
    """By head, the median seconds to the end."""
    values: NDArray[np.float32]
    """Of each attribute: a category's commonest code, or a number's median."""


class _Fact(NamedTuple):
    remove: Callable[[Rows], None]
    """Changes the rows in place."""
    tell: Callable[[Any], str | None]
    """Puts it in words for one row, unless there is nothing to say."""


def reasons_for(
    moments: Moments, risk: Callable[[Moments], Floats], norms: Norms, *, about_time: bool
) -> list[list[str]]:
    """Up to `MOST_REASONS` for each moment, the strongest first."""
    facts = list(_facts(moments.vocabulary, norms, about_time))
    raw = np.tile(np.ascontiguousarray(moments.rows).view(np.uint8), len(facts) + 1)
    variants = raw.view(moments.rows.dtype).reshape(len(facts) + 1, -1)
    for fact, rows in zip(facts, variants[1:], strict=True):
        fact.remove(rows)
    log_odds = logit(risk(Moments(variants.ravel(), moments.vocabulary))).reshape(variants.shape)
    reasons = []
    for row, effects in zip(moments.rows, (log_odds[0] - log_odds[1:]).T.tolist(), strict=True):
        least = max(_LEAST_EFFECT, _LEAST_SHARE_OF_STRONGEST * max(effects))
        strong = sorted((-effect, place) for place, effect in enumerate(effects) if effect >= least)
        told = (facts[place].tell(row) for _, place in strong[: MOST_REASONS + 1])
        reasons.append([*filter(None, told)][:MOST_REASONS])
    return reasons


def time_gone(row: Any) -> str:
    used, allowed = int(row["used"]), int(row["allowed"])
    left = span(max(0, allowed - used) / SECOND)
    return f"{100 * used // max(1, allowed)}% of the allowed time is gone; {left} left"


def _facts(vocabulary: Vocabulary, norms: Norms, about_time: bool) -> Iterator[_Fact]:
    yield _Fact(_remove_silence, partial(_tell_silence, norms))
    yield _Fact(_remove_slow_past, _tell_slow_past)
    yield _Fact(_remove_state, partial(_tell_state, vocabulary, norms.remaining if about_time else None))
    yield _Fact(_remove_repeats, partial(_tell_repeats, vocabulary))
    for place, usual in enumerate(norms.values.tolist()):
        yield _Fact(partial(_set_value, place, usual), partial(_tell_value, vocabulary, place, usual))


def _remove_silence(rows: Rows) -> None:
    _give_back(rows, rows["as_of"] - rows["last"])
    rows["as_of"] = rows["last"]


def _tell_silence(norms: Norms, row: Any) -> str:
    idle, usual = (row["as_of"] - row["last"]) / SECOND, norms.long_silence[row["head"]]
    if idle > usual:
        return f"No activity for {span(idle)}; 9 in 10 cases leave this state within {span(usual)}"
    return f"No activity for {span(idle)}"


def _remove_slow_past(rows: Rows) -> None:
    age = rows["last"] - rows["started"]
    _give_back(rows, age)
    rows["deadline"] += age
    rows["started"] = rows["last"]
    times = rows["trail"]["time"]
    times[:] = np.where(times == 0, 0, rows["last"][:, None])


def _tell_slow_past(row: Any) -> str:
    return f"It took {span((row['last'] - row['started']) / SECOND)} to get this far"


def _give_back(rows: Rows, wall_time: NDArray[np.int64]) -> None:
    """Take a stretch of the case's life out of the working time that it has used."""
    share = wall_time / np.maximum(rows["as_of"] - rows["started"], 1)
    rows["used"] = rows["used"] * (1 - share)


def _remove_state(rows: Rows) -> None:
    rows["head"] = GLOBAL_HEAD
    rows["path"] = np.minimum(rows["path"], UNSEEN)
    rows["trail"]["key"] = np.minimum(rows["trail"]["key"], 1)  # a key that no activity is likely to have


def _tell_state(vocabulary: Vocabulary, remaining: Floats | None, row: Any) -> str | None:
    if (code := row["path"][0]) < FIRST_CODE:
        return None
    step = f"The latest step is {vocabulary.activities[code - FIRST_CODE]}"
    if remaining is None or row["head"] == GLOBAL_HEAD:
        return step
    return f"{step}; cases usually need {span(remaining[row['head']])} from there"


def _remove_repeats(rows: Rows) -> None:
    rows["counts"] = np.minimum(rows["counts"], 1)


def _tell_repeats(vocabulary: Vocabulary, row: Any) -> str | None:
    counts = row["counts"][FIRST_CODE:]
    most = counts.argmax()
    return f"{vocabulary.activities[most]} has occurred {counts[most]} times" if counts[most] > 1 else None


def _set_value(place: int, value: float, rows: Rows) -> None:
    rows["values"][:, place] = value


def _tell_value(vocabulary: Vocabulary, place: int, usual: float, row: Any) -> str:
    name, value = vocabulary.attributes[place], float(row["values"][place])
    categories = vocabulary.categories.get(name)
    if np.isnan(value) or (categories is not None and value == ABSENT):
        return f"{name} is not filled in"
    if categories is None:
        return f"{name} is {_number(value)}" + (
            "" if np.isnan(usual) else f"; the median is {_number(usual)}"
        )
    return f"{name} is {'an unfamiliar value' if value == UNSEEN else categories[int(value) - FIRST_CODE]}"


def _number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".") if 1 <= abs(value) < 1e12 else f"{value:.3g}"
