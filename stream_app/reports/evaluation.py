"""The page that `casecast evaluate --report` writes."""

from collections.abc import Iterator

from stream_app.reports import evaluation_tables as tables
from stream_app.reports.page import render
from stream_app.reports.plots import Line, Plot, amount_axis, share_axis
from stream_app.training.evaluation.results import Evaluation

_COLOURS = 8


def evaluation_page(found: Evaluation, source: str) -> str:
    return render(
        "evaluation.html",
        found=found,
        source=source,
        overview=tables.overview(found),
        events=tables.event_table(found),
        open_cases=tables.open_case_table(found),
        alerts=tables.alert_table(found),
        outcomes=list(zip(tables.outcome_tables(found), _roc_plots(found), strict=True)),
        by_prefix=tables.group_table(found, "By events so far", lambda result: result.by_prefix),
        by_state=tables.group_table(found, "By state, commonest first", lambda result: result.by_state),
        prefix_plot=_prefix_plot(found),
        warning_plot=_warning_plot(found),
        calibration_plot=_calibration_plot(found),
    )


def _prefix_plot(found: Evaluation) -> Plot:
    (unit, per_day), lines = tables.time_unit(found), []
    for number, result in enumerate(found.times):
        points = [(float(group.group.rstrip("+")), group.mae_days * per_day) for group in result.by_prefix]
        marks = [] if result.baseline and points[1:] else [(point, "") for point in points]
        lines.append(Line(result.name, number % _COLOURS, points, marks, result.baseline))
    across, up = zip(*(point for line in lines for point in line.points), strict=True)
    x, y = amount_axis("Events so far", max(across), whole=True), amount_axis(f"MAE, {unit}", max(up))
    return Plot("Error as a case goes on", x, y, lines)


def _warning_plot(found: Evaluation) -> Plot:
    lines = [
        Line(
            result.name, number % _COLOURS, result.curve, [((result.warning, result.precision), result.name)]
        )
        for number, result in enumerate(found.alerts)
        if not result.baseline
    ]
    if rules := [result for result in found.alerts if result.baseline]:
        marks = [((rule.warning, rule.precision), rule.name) for rule in rules]
        lines.append(Line("share of time used", len(lines) % _COLOURS, rules[0].curve, marks, dashed=True))
    return Plot("Precision against warning", share_axis("Warning"), share_axis("Precision"), lines)


def _calibration_plot(found: Evaluation) -> Plot:
    lines = []
    for number, result in enumerate(found.alerts):
        if points := [(each.predicted, each.late) for each in result.calibration]:
            lines.append(Line(result.name, number % _COLOURS, points, [(point, "") for point in points]))
    x, y = share_axis("Predicted chance of a breach"), share_axis("Share that were late")
    return Plot("Calibration", x, y, lines, diagonal=True)


def _roc_plots(found: Evaluation) -> Iterator[Plot]:
    for outcome in dict.fromkeys(result.outcome for result in found.outcomes):
        results = (result for result in found.outcomes if result.outcome == outcome)
        lines = [
            Line(result.name, number % _COLOURS, result.roc, dashed=result.baseline)
            for number, result in enumerate(results)
        ]
        yield Plot("ROC", share_axis("False positive rate"), share_axis("True positive rate"), lines)
