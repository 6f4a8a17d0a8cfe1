"""An event log after reading: the one shape that everything downstream uses."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import polars as pl


class RejectedRow(NamedTuple):
    line: int
    reason: str


def attribute_column(name: str) -> str:
    """The prefix keeps users' names apart from ours."""
    return f"@{name}"


@dataclass(frozen=True)
class EventLog:
    """`events` is in time order, ties as in the file. Its columns:

    - `case_id`, `activity`: String
    - `lifecycle`: String, one of `LIFECYCLES`
    - `timestamp`: Int64, milliseconds in UTC
    - `case_end`: Boolean, true on each case's last event when the process has no `end_activities`
    - `attribute_column(name)` for each of `Process.carried`: String, Float64 or, for a time, Int64;
      null where the event does not bring it
    """

    events: pl.DataFrame
    source: str = "log"
    rejected: tuple[RejectedRow, ...] = ()

    def case_ids(self) -> pl.Series:
        """In the order of their first events."""
        return self.events["case_id"].unique(maintain_order=True)

    def of_cases(self, case_ids: pl.Series) -> Self:
        return replace(self, events=self.events.filter(pl.col("case_id").is_in(case_ids.implode())))

    def split(self, share: float) -> tuple[Self, Self]:
        """The `share` of cases that started first, and the rest."""
        case_ids = self.case_ids()
        cut = int(len(case_ids) * share)
        return self.of_cases(case_ids[:cut]), self.of_cases(case_ids[cut:])

    def before(self, instant: int) -> Self:
        """The log as it would have been exported at `instant`."""
        return replace(self, events=self.events.filter(pl.col("timestamp") < instant))
