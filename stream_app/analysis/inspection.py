"""What is in a log: its size, its paths, and where its time goes."""

import polars as pl

from stream_app.analysis.cases import case_summary
from stream_app.analysis.findings import Attribute, CaseGroup, HappyPath, Inspection, Rejection, Variant
from stream_app.analysis.flow import Flow
from stream_app.analysis.leaks import find_leaks
from stream_app.analysis.state_counts import StateCounter
from stream_app.analysis.steps import steps_of, variant_of_each_case
from stream_app.logs.event_log import EventLog, attribute_column
from stream_app.process.definition import Process
from stream_app.process.times import SECOND, rfc3339

_VARIANTS_LISTED = 8
_SECONDS = pl.col("duration") / SECOND


def inspect_log(log: EventLog, process: Process) -> Inspection:
    steps = steps_of(log)
    cases = case_summary(log, process).drop("case_id", "last_activity").with_row_index("case")
    cases = cases.join(variant_of_each_case(steps), on="case", how="left", maintain_order="left")
    finished = cases.filter(~pl.col("open"))
    counter = StateCounter(_one_of_each_variant(steps, cases, process))
    abstraction, horizon = process.states.abstraction or "sequence", process.states.horizon or 3
    flow = Flow(steps)
    return Inspection(
        process=process.name,
        cases=cases.height,
        open_cases=cases.height - finished.height if process.cases.end_activities else None,
        events=log.events.height,
        activities=log.events["activity"].n_unique(),
        variants=cases["variant"].n_unique(),
        states=counter.count(abstraction, horizon),
        state_definition=f"{abstraction}, horizon {horizon}",
        rejected_rows=len(log.rejected),
        first_event=rfc3339(log.events["timestamp"][0]),
        last_event=rfc3339(log.events["timestamp"][-1]),
        has_starts=flow.has_starts,
        durations=_group("finished", finished),
        state_counts=counter.table(),
        slowest_activities=flow.slowest_activities(),
        slowest_handovers=flow.slowest_handovers(),
        commonest_variants=_commonest_variants(steps, cases),
        happy_path=_happy_path(steps, finished, process),
        attributes=_attributes(log, process),
        process_map=flow.process_map(),
        rejected=[Rejection(*row) for row in log.rejected],
    )


def _one_of_each_variant(steps: pl.DataFrame, cases: pl.DataFrame, process: Process) -> pl.DataFrame:
    examples = cases.filter(pl.col("variant").is_first_distinct())["case"]
    return steps.filter(pl.col("case").is_in(examples.implode()), ~_is_one_of(process.states.ignore))


def _is_one_of(activities: tuple[str, ...]) -> pl.Expr:
    return pl.col("activity").cast(pl.String).is_in(activities) if activities else pl.lit(False)


def _ranked_variants(cases: pl.DataFrame) -> pl.DataFrame:
    variants = cases.group_by("variant").agg(pl.min("case"), cases=pl.len(), seconds=_SECONDS.median())
    return variants.sort("cases", "case", descending=[True, False])


def _commonest_variants(steps: pl.DataFrame, cases: pl.DataFrame) -> list[Variant]:
    return [
        Variant(steps.filter(pl.col("case") == case)["activity"].to_list(), count, seconds)
        for _, case, count, seconds in _ranked_variants(cases).head(_VARIANTS_LISTED).rows()
    ]


def _happy_path(steps: pl.DataFrame, finished: pl.DataFrame, process: Process) -> HappyPath:
    def through(*activities: str) -> pl.Expr:
        return pl.col("case").is_in(steps.filter(_is_one_of(activities))["case"].implode())

    off_path = process.cases.off_path
    commonest = _ranked_variants(finished)["variant"].first()
    off = through(*off_path) if off_path else pl.col("variant").ne_missing(commonest)
    return HappyPath(
        off_path=list(off_path),
        on=_group("on the happy path", finished.filter(~off)),
        off=_group("off the happy path", finished.filter(off)),
        by_activity=[_group(activity, finished.filter(through(activity))) for activity in off_path],
    )


def _group(name: str, cases: pl.DataFrame) -> CaseGroup:
    seconds = cases.select(_SECONDS).to_series()
    median, p80, p95 = (seconds.quantile(share, "linear") for share in (0.5, 0.8, 0.95))
    return CaseGroup(name, cases.height, median, p80, p95)


def _attributes(log: EventLog, process: Process) -> list[Attribute]:
    leaks = find_leaks(log, process)

    def described(name: str) -> Attribute:
        values = log.events[attribute_column(name)].drop_nulls()
        mean = values.to_frame().mean().item() if name in process.attributes.numeric else None
        return Attribute(
            name, len(values), values.n_unique(), mean, leaks[name].verdict if name in leaks else None
        )

    return [described(name) for name in process.attributes.categorical + process.attributes.numeric]
