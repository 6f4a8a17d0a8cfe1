"""An evaluation's tables, which the terminal and the page both show."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from stream_app.training.evaluation.results import Evaluation, GroupError, TimeResult
from stream_app.wording import span

PROTOCOLS = {
    "strict": "Training saw nothing after the first test case started.",
    "holdout": "Training saw the earlier cases to their ends; scored from each case's second event.",
    "aets": "Cases were split at random; scored from each case's third event.",
}
_UNITS = (("days", 1), ("hours", 24), ("minutes", 24 * 60), ("seconds", 24 * 60 * 60))
_MISSING = "-"
_MANY_CUT_OFF = 0.1


class Column(NamedTuple):
    heading: str
    cells: list[str]
    best: frozenset[int] = frozenset()


class Table(NamedTuple):
    title: str
    note: str
    names: list[str]
    columns: list[Column]


def time_unit(found: Evaluation) -> tuple[str, int]:
    """The largest unit in which the errors are not all small fractions, and how many make a day."""
    largest = max(result.mae_days for result in found.times)
    return next((unit for unit in _UNITS if largest * unit[1] >= 1), _UNITS[-1])


def overview(found: Evaluation) -> str:
    splits = f", in each of {found.splits} splits" if found.splits > 1 else ""
    unfinished = f" ({found.unfinished_test_cases:,} unfinished)" if found.unfinished_test_cases else ""
    summary = (
        f"Protocol {found.protocol}: learned from {found.training_cases:,} cases, "
        f"tested on {found.test_cases:,}{unfinished}{splits}. {PROTOCOLS[found.protocol]}"
    )
    if found.protocol == "aets" or found.cut_off_share < _MANY_CUT_OFF:
        return summary
    return (
        f"{summary} At the training cases' pace, {found.cut_off_share:.0%} of the test cases would outlast "
        "the log. Slow ones are thus missing or cut short, which favours short forecasts and makes "
        "alerts look false."
    )


def event_table(found: Evaluation) -> Table:
    (unit, per_day), results = time_unit(found), found.times
    return Table(
        f"Remaining time at events, in {unit}",
        f"{results[0].predictions:,} predictions. States of the baselines: {found.states}.",
        [result.name for result in results],
        [
            _column("MAE", [result.mae_days * per_day for result in results], "{:,.2f}", min),
            _column("MSE", [result.mse_days2 * per_day**2 for result in results], "{:,.1f}", min),
            _column("Within p10-p90", [result.coverage for result in results], "{:.0%}"),
            _column("Training, CPU s", [result.training_seconds for result in results], "{:,.1f}"),
        ],
    )


def open_case_table(found: Evaluation) -> Table | None:
    unit, per_day = time_unit(found)
    looks = {result.name: result.open_cases for result in found.times if result.open_cases}
    if not looks:
        return None
    rows = list(looks.values())
    return Table(
        f"Remaining time of open cases, in {unit}",
        f"{rows[0].moments:,} evenly spaced looks. Counting down is the last event's p50 less the idle time.",
        list(looks),
        [
            _column("MAE", [row.mae_days * per_day for row in rows], "{:,.2f}", min),
            _column("MAE counting down", [row.countdown_mae_days * per_day for row in rows], "{:,.2f}"),
            _column("Within p10-p90", [row.coverage for row in rows], "{:.0%}"),
        ],
    )


def outcome_tables(found: Evaluation) -> Iterator[Table]:
    for outcome in dict.fromkeys(result.outcome for result in found.outcomes):
        rows = [result for result in found.outcomes if result.outcome == outcome]
        yield Table(
            f"Outcome: {outcome}",
            f"{rows[0].predictions:,} predictions before it was known; {rows[0].positives:,} ended so.",
            [row.name for row in rows],
            [
                _column("AUC", [row.auc for row in rows], "{:.3f}", max),
                _column("Within states", [row.state_auc for row in rows], "{:.3f}", max),
                _column("Threshold", [row.threshold for row in rows], "{:.2f}"),
                _column("Precision", [row.precision for row in rows], "{:.0%}"),
                _column("Recall", [row.recall for row in rows], "{:.0%}"),
                _column("F1", [row.f1 for row in rows], "{:.2f}", max),
            ],
        )


def alert_table(found: Evaluation) -> Table | None:
    if not (rows := found.alerts):
        return None
    notice = [_MISSING if (seconds := row.median_warning_seconds) is None else span(seconds) for row in rows]
    return Table(
        "SLA alerts",
        f"{rows[0].late:,} of {rows[0].cases:,} cases were late. Warning is the share of the allowed time "
        "left at the first alert, averaged over the late ones.",
        [row.name + " (uses the 80% rule)" * row.uses_rule for row in rows],
        [
            _column("Caught", [row.caught for row in rows], "{:,}"),
            _column("False", [row.warned - row.caught for row in rows], "{:,}"),
            _column("False a day", [row.false_per_day for row in rows], "{:,.2f}"),
            _column("Precision", [row.precision if row.warned else None for row in rows], "{:.0%}"),
            _column("Warning", [row.warning if row.late else None for row in rows], "{:.0%}"),
            Column("Median notice", notice),
        ],
    )


def group_table(found: Evaluation, title: str, groups: Callable[[TimeResult], list[GroupError]]) -> Table:
    """The same groups for every predictor, since all answered the same questions."""
    (unit, per_day), first = time_unit(found), groups(found.times[0])
    least = [min(group.mae_days for group in row) for row in zip(*map(groups, found.times), strict=True)]
    columns = [_column("Predictions", [group.predictions for group in first], "{:,}")]
    for result in found.times:
        errors = [group.mae_days for group in groups(result)]
        best = frozenset(row for row, error in enumerate(errors) if error == least[row])
        columns.append(Column(result.name, [f"{error * per_day:,.2f}" for error in errors], best))
    return Table(title, f"MAE in {unit}.", [group.group for group in first], columns)


def _column(
    heading: str,
    values: Sequence[float | None],
    form: str,
    best: Callable[[list[float]], float] | None = None,
) -> Column:
    known = [value for value in values if value is not None]
    winner = best(known) if best and known else None
    cells = [_MISSING if value is None else form.format(value) for value in values]
    rows = (row for row, value in enumerate(values) if value is not None and value == winner)
    return Column(heading, cells, frozenset(rows))
