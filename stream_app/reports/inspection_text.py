"""What `casecast inspect` prints."""

from collections.abc import Iterable, Iterator, Sequence

from stream_app.analysis.findings import CaseGroup, Inspection
from stream_app.wording import printable, span

_LISTED = 5
_STEPS_SHOWN = 8
_REJECTED_SHOWN = 20


def inspection_text(found: Inspection) -> str:
    sections = (_counts, _states, _variants, _activities, _handovers, _happy_path, _warnings, _rejected)
    blocks = ("\n".join(map(printable, section(found))) for section in sections)
    return "\n\n".join(filter(None, blocks))


def _counts(found: Inspection) -> Iterator[str]:
    still_open = "unknown without end activities" if found.open_cases is None else f"{found.open_cases:,}"
    yield f"Cases          {found.cases:,} (open: {still_open})"
    yield f"Events         {found.events:,}, from {found.first_event} to {found.last_event}"
    yield f"Activities     {found.activities:,}"
    yield f"Variants       {found.variants:,}"
    yield f"Durations      {_durations(found.durations)}"
    yield f"Rejected rows  {found.rejected_rows:,}"


def _states(found: Inspection) -> Iterator[str]:
    yield "States by horizon" + "".join(f"{horizon:>10}" for horizon in found.state_counts["sequence"])
    for abstraction, counts in found.state_counts.items():
        yield f"  {abstraction:<15}" + "".join(f"{count:>10,}" for count in counts.values())


def _variants(found: Inspection) -> Iterator[str]:
    rows = ((each.cases, each.median_seconds, _path(each.activities)) for each in found.commonest_variants)
    return _table("Commonest variants (cases, median duration)", rows)


def _activities(found: Inspection) -> Iterator[str]:
    measured = "from start to completion" if found.has_starts else "since the previous activity"
    rows = ((each.count, each.median_seconds, each.name) for each in found.slowest_activities)
    return _table(f"Slowest activities (times, median {measured})", rows)


def _handovers(found: Inspection) -> Iterator[str]:
    rows = (
        (each.count, each.median_seconds, f"{each.source} > {each.target}")
        for each in found.slowest_handovers
    )
    return _table("Slowest hand-overs (times, median wait)", rows)


def _happy_path(found: Inspection) -> Iterator[str]:
    path = found.happy_path
    meaning = f"without {', '.join(path.off_path)}" if path.off_path else "the commonest variant"
    rows = ((group.cases, group.median_seconds, group.name) for group in (path.on, path.off))
    return _table(f"Happy path: {meaning} (finished cases, median duration)", rows)


def _warnings(found: Inspection) -> Iterator[str]:
    return (f"The attribute {each.name!r} {each.warning}." for each in found.attributes if each.warning)


def _rejected(found: Inspection) -> Iterator[str]:
    if found.rejected:
        yield "Rejected rows" + (" (--json lists them all)" if found.rejected[_REJECTED_SHOWN:] else "")
        yield from (f"  line {row.line}: {row.reason}" for row in found.rejected[:_REJECTED_SHOWN])


def _table(heading: str, rows: Iterable[tuple[int, float | None, str]]) -> Iterator[str]:
    """Names come last, so that a long one does not push the figures out of line."""
    if listed := list(rows)[:_LISTED]:
        yield heading
    for count, seconds, name in listed:
        yield f"  {count:>9,}  {'-' if seconds is None else span(seconds):>12}  {name}"


def _durations(group: CaseGroup) -> str:
    quantiles = {"half": group.median_seconds, "4 in 5": group.p80_seconds, "19 in 20": group.p95_seconds}
    known = [f"{share} within {span(seconds)}" for share, seconds in quantiles.items() if seconds is not None]
    return ", ".join(known) or "no case has finished"


def _path(activities: Sequence[str]) -> str:
    more = f" > ... ({len(activities):,} in all)" if len(activities) > _STEPS_SHOWN else ""
    return " > ".join(activities[:_STEPS_SHOWN]) + more
