"""Activities and the hand-overs between them: how often, and how slow."""

import polars as pl

from stream_app.analysis.findings import Activity, Handover, ProcessMap
from stream_app.analysis.steps import FOLLOWS_IN_CASE, with_waits
from stream_app.process.times import SECOND

_LISTED = 10
_MAPPED = 24
# The median of something rarer than one case in a hundred says little about the process.
_RAREST_SHARE = 0.01


class Flow:
    def __init__(self, steps: pl.DataFrame) -> None:
        self._steps = with_waits(steps)
        self._rarest = _RAREST_SHARE * steps["case"].n_unique()
        self.has_starts = steps["start"].count() > 0
        self._activities = _activities(self._steps, self.has_starts)
        self._handovers = _handovers(self._steps)

    def slowest_activities(self) -> list[Activity]:
        return [Activity(*row) for row in self._slowest(self._activities).rows()]

    def slowest_handovers(self) -> list[Handover]:
        return [Handover(*row) for row in self._slowest(self._handovers).rows()]

    def process_map(self) -> ProcessMap:
        common = self._activities.filter(pl.col("cases") >= pl.min_horizontal(self._rarest, pl.max("cases")))
        shown = common.sort("cases", descending=True, maintain_order=True).head(_MAPPED)
        steps, handovers = self._steps, self._handovers
        if shown.height < self._activities.height:
            steps = with_waits(steps.filter(pl.col("activity").is_in(shown["activity"].implode())))
            handovers = _handovers(steps)
        lasts = steps.filter(~FOLLOWS_IN_CASE.shift(-1, fill_value=False))["activity"].value_counts()
        endings = [Handover(activity, None, count, None) for activity, count in lasts.sort("activity").rows()]
        return ProcessMap(
            [Activity(*row) for row in shown.rows()], [Handover(*row) for row in handovers.rows()] + endings
        )

    def _slowest(self, figures: pl.DataFrame) -> pl.DataFrame:
        common = figures.filter(pl.col("count") >= self._rarest).drop_nulls("seconds")
        return common.sort("seconds", descending=True, maintain_order=True).head(_LISTED)


def _activities(steps: pl.DataFrame, has_starts: bool) -> pl.DataFrame:
    taken = pl.col("end") - pl.col("start") if has_starts else pl.col("wait")
    figures = steps.group_by("activity").agg(
        count=pl.len(), cases=pl.col("case").n_unique(), seconds=taken.median() / SECOND
    )
    return figures.sort("activity")


def _handovers(steps: pl.DataFrame) -> pl.DataFrame:
    figures = steps.group_by("previous", "activity").agg(count=pl.len(), seconds=pl.median("wait") / SECOND)
    return figures.sort("previous", "activity")
