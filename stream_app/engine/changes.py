"""The cases that a batch changed, as a store needs them."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stream_app.cases.layout import CLOSED, CaseRow, OutlookRow
from stream_app.compiled.kernels import Integers, kernel, step
from stream_app.compiled.rows import Instant, Row, Table, Text
from stream_app.process.case import STANDINGS, Outlook, Standing

OTHER_STATES = "(other)"
_STANDING_COUNT = len(STANDINGS)

Census = Counter[tuple[Standing, str]]
"""Open cases by standing and state. States without parameters of their own count as `OTHER_STATES`."""


class Changed(Row):
    case: int
    case_id: Text
    due: Instant
    standing: int
    """A position in `STANDINGS`."""
    risk: int
    """In ten-thousandths."""
    urgency: Instant
    """Its deadline or, without one, its start."""
    left: int
    joined: int
    """Its groups in the census, before and after."""


class Changes(NamedTuple):
    rows: Table[Changed] = Changed.table(0)
    packed: bytes = b""
    """The cases as they are stored, one after another."""
    sizes: NDArray[np.int64] = np.zeros(0, np.int64)
    texts: list[Any] = []  # noqa: RUF012

    @property
    def ids(self) -> list[str]:
        return list(map(self.texts.__getitem__, self.rows["case_id"].tolist()))

    @property
    def values(self) -> list[bytes]:
        return [
            self.packed[start:stop] for start, stop in pairwise(accumulate(self.sizes.tolist(), initial=0))
        ]


def census(outlooks: Iterable[Outlook]) -> Census:
    return Counter(
        (outlook.standing, outlook.state if outlook.basis == "state" else OTHER_STATES)
        for outlook in outlooks
        if outlook.standing != "closed"
    )


def census_change(joined: list[int], left: list[int], texts: list[Any]) -> Census:
    change = Counter(joined)
    change.subtract(Counter(left))
    groups = ((divmod(group, _STANDING_COUNT), count) for group, count in change.items() if group and count)
    return Counter({(STANDINGS[at], texts[state] or OTHER_STATES): count for (state, at), count in groups})


@step
def census_group(outlook: OutlookRow) -> int:
    """Zero for a case that is closed, or new."""
    if outlook.standing == CLOSED:
        return 0
    return (0 if outlook.basis else outlook.state) * _STANDING_COUNT + outlook.standing


@kernel
def to_census_groups(cases: Table[CaseRow], rows: Integers) -> None:
    for place in range(len(rows)):
        rows[place] = census_group(cases[rows[place]].outlook)
