"""The paper's trace vector, in sparse form: the latest events one-hot, joined with the state's vector."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.forecast.moments import Moments
from stream_app.forecast.parts import Part
from stream_app.forecast.vocabulary import ABSENT, FIRST_CODE
from stream_app.process.definition import Abstraction
from stream_app.process.event import LIFECYCLES
from stream_app.process.local_time import local_millis
from stream_app.process.times import DAY, EARLIEST, HOUR, LATEST, MINUTE, SECOND

BINS = 16
_SEQUENCE_STEPS = 6
_FIRST_DAY, _LAST_DAY = EARLIEST // DAY - 1, LATEST // DAY + 1

Codes = NDArray[Any]
Field = tuple[Codes, int]
"""A row of codes for each one-hot block, and how many codes a block has. `ABSENT` is the zero padding."""


class Encoded(NamedTuple):
    hot: NDArray[np.int32]
    """A row for each one-hot block: where in the whole vector each moment has its 1."""
    bag: NDArray[np.uint8]
    """A row for each moment: the vector of a set or multiset state. No columns for a sequence."""
    padding: NDArray[np.int32]
    """Where each block starts, and last, the length of them all. A 1 at a block's start stands for none."""


@dataclass(frozen=True, eq=False)
class Encoding(Part):
    abstraction: Abstraction
    horizon: int | Literal["all"]
    timezone: str
    events: int
    """The paper's m."""
    starts: bool
    """Whether the log tells when activities start."""
    longest: float
    """The top of the bins for durations, in milliseconds."""
    ranges: tuple[tuple[float, float], ...]
    """The bottom and top of each numeric attribute's bins."""

    def encode(self, moments: Moments) -> Encoded:
        fields = [*self._event_fields(moments), *self._case_fields(moments), *self._sequence(moments)]
        padding = np.cumsum([0, *(size for codes, size in fields for _ in codes)], dtype=np.int32)
        hot = np.concatenate([codes for codes, _ in fields], dtype=np.int32, casting="unsafe")
        hot += padding[:-1, None]
        return Encoded(hot, self._bag(moments), padding)

    def _event_fields(self, moments: Moments) -> Iterator[Field]:
        trail = moments["trail"][:, : self.events + 1]
        times, present = trail["time"].T.copy(), trail["key"].T != 0
        latest, known = times[: self.events], present[: self.events]
        activities = moments.vocabulary.codes_of_keys(trail["key"][:, : self.events].T)
        yield activities, FIRST_CODE + len(moments.vocabulary.activities)
        yield self._durations(times[:-1] - times[1:]) * present[1:], BINS + 1
        yield from self._dates(latest, known)
        if self.starts:
            worked = (trail["worked"][:, : self.events].T * SECOND).astype(np.int64)
            yield (trail["lifecycle"][:, : self.events].T + 1) * known, len(LIFECYCLES) + 1
            yield self._durations(worked) * (worked > 0), BINS + 1
            yield from self._dates(latest[:1] - worked[:1], worked[:1] > 0)

    def _case_fields(self, moments: Moments) -> Iterator[Field]:
        yield self._durations((moments["last"] - moments["started"])[None]), BINS + 1
        values = moments["values"].T
        categories = moments.vocabulary.categories.values()
        for codes, names in zip(values, categories, strict=False):
            yield codes[None], FIRST_CODE + len(names)
        for numbers, (low, high) in zip(values[len(categories) :], self.ranges, strict=True):
            shares = (numbers[None].astype(np.float64) - low) / (high - low or 1)
            yield np.nan_to_num(_bins(shares), nan=ABSENT), BINS + 1

    def _durations(self, millis: NDArray[np.int64]) -> Codes:
        """Equal in width on a log scale: on a plain one, nearly all would share the first bin."""
        minutes = np.maximum(millis, 0).astype(np.float32) / MINUTE
        return _bins(np.log1p(minutes) / np.float32(np.log1p(self.longest / MINUTE)))

    def _dates(self, instants: NDArray[np.int64], known: NDArray[np.bool_]) -> Iterator[Field]:
        local = local_millis(instants, self.timezone)
        days = local // DAY
        for by_day, size in _calendar():
            yield by_day.take(days - _FIRST_DAY, mode="clip") * known, size
        yield ((local - days * DAY) // HOUR + 1) * known, 25

    def _sequence(self, moments: Moments) -> Iterator[Field]:
        if self.abstraction == "sequence":
            steps = _SEQUENCE_STEPS if self.horizon == "all" else min(self.horizon, _SEQUENCE_STEPS)
            yield moments["path"][:, :steps].T, FIRST_CODE + len(moments.vocabulary.activities)

    def _bag(self, moments: Moments) -> NDArray[np.uint8]:
        counts = moments["counts"]
        if self.abstraction == "sequence":
            return counts[:, :0]
        if self.horizon != "all":
            counts, rows = np.zeros_like(counts), np.arange(len(moments))
            for codes in moments["path"][:, : self.horizon].T:
                counts[rows, codes] += codes != ABSENT
        return np.minimum(counts, 1) if self.abstraction == "set" else counts


def squashed(bag: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Counts brought under 1, which is as far as the decoder's sigmoid reaches."""
    counts = bag.astype(np.float32, order="C")
    return counts / (counts + 1)


def _bins(shares: NDArray[Any]) -> Codes:
    codes: Codes = np.floor(shares * BINS).clip(0, BINS - 1) + 1
    return codes


@cache
def _calendar() -> list[Field]:
    """The year, month, day of the week and day of the month, for every day that an event may have."""
    days = np.arange(_FIRST_DAY, _LAST_DAY + 1).astype("M8[D]")
    months, years = days.astype("M8[M]"), days.astype("M8[Y]")
    parts = (years - years[0], months - years, days.astype(np.int64) % 7, days - months)
    return [(codes, int(codes.max()) + 1) for codes in (part.astype(np.int16) + 1 for part in parts)]
