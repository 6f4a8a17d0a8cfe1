"""The results as Markdown. A part that has not been measured to its end gets a note instead of a table."""

from collections.abc import Callable
from statistics import geometric_mean

from benchmarks.accuracy.logs import LOGS
from benchmarks.papers.results import table

Results = dict[str, dict[str, dict]]

_TIMED = [log for log in LOGS if log.published_mae]
_ALERTED = [log for log in LOGS if log.alerts]
_DECIDED = [log for log in LOGS if log.boosting_auc]
_PROTOCOLS = ("holdout", "strict")
_RULE = "80% rule"
_PRECISION_MARGIN = 0.05


def targets(results: Results) -> str:
    aims = (
        ("Warning over the 80% rule's, geometric mean of five logs", "2.0 or more"),
        ("Of those, logs with a precision at most 0.05 under the rule's", "5"),
        ("MAE over the best published, geometric mean of eight logs", "1.00 or less"),
        ("Of those, logs ahead of the best published", "5 or more"),
        ("MAE over the per-state median's, geometric mean", ""),
        ("The same, on the worst log", "1.02 or less"),
        ("MAE of open cases over counting down, geometric mean", "0.85 or less"),
        ("Logs of eight with 75% to 85% between p10 and p90", "6 or more"),
        ("Outcomes of four with at least untuned boosting's AUC", "4"),
    )
    protocols = (*_PROTOCOLS, "earlier")
    columns = [_headlines(results[protocol], protocol == "holdout") for protocol in protocols]
    rows = [(*aim, *figures) for aim, *figures in zip(aims, *columns, strict=True)]
    return table(["Measure", "Aim", *(f"`{protocol}`" for protocol in protocols)], rows)


def _headlines(found: dict[str, dict], comparable: bool) -> list[str]:
    alerts = [(found[log.title]["alerts"]["auto"], found[log.title]["alerts"][_RULE]) for log in _ALERTED]
    timed = [found[log.title] for log in _TIMED]
    published = [each["mae"] / log.published_mae for each, log in zip(timed, _TIMED, strict=True)]
    medians = [each["mae"] / each["state_median"] for each in timed]
    aucs = [found[log.title]["auc"]["boosted"] >= log.boosting_auc for log in _DECIDED]
    return [
        f"{geometric_mean(own['warning'] / rule['warning'] for own, rule in alerts):.2f}",
        str(sum(own["precision"] >= rule["precision"] - _PRECISION_MARGIN for own, rule in alerts)),
        f"{geometric_mean(published):.2f}" if comparable else "",
        str(sum(ratio < 1 for ratio in published)) if comparable else "",
        f"{geometric_mean(medians):.2f}",
        f"{max(medians):.2f}",
        f"{geometric_mean(map(_over_countdown, timed)):.2f}",
        str(sum(0.75 <= each["coverage"] <= 0.85 for each in timed)),
        str(sum(aucs)) if comparable else "",
    ]


def alerts(results: Results) -> str:
    rows = []
    for log in _ALERTED:
        for protocol in _PROTOCOLS:
            found = results[protocol][log.title]["alerts"]
            own, pairs = found["auto"], [found[name] for name in ("auto", _RULE, "50% rule")]
            cells = [f"{each['warning']:.2f} at {each['precision']:.2f}" for each in pairs]
            cells[0] += " (the rule)" * own["uses_rule"]
            false = f"{own['false_per_day']:.2f}, {found[_RULE]['false_per_day']:.2f}"
            rows.append([log.title, f"`{protocol}`", *cells, f"{own['caught']:,} of {own['late']:,}", false])
    headings = ["`auto`", _RULE, "50% rule", "Late cases caught", "False a day: `auto`, 80% rule"]
    return table(["Log", "Protocol", *headings], rows)


def times(results: Results) -> str:
    rows = []
    for log in _TIMED:
        found = [results[protocol][log.title] for protocol in _PROTOCOLS]
        errors = [each[name] for each in found for name in ("mae", "state_median", "constant_median")]
        rows.append([log.title, *(f"{error:.2f}" for error in (log.published_mae, *errors))])
    names = [name for protocol in _PROTOCOLS for name in (f"`auto`, `{protocol}`", "Per state", "Constant")]
    return table(["MAE, days", "Published", *names], rows)


def open_cases(results: Results) -> str:
    rows = []
    for log in _TIMED:
        each = [results[protocol][log.title] for protocol in (*_PROTOCOLS, "earlier")]
        ratios = ", ".join(f"{_over_countdown(found):.2f}" for found in each)
        coverages = ", ".join(f"{found['coverage']:.0%}" for found in each)
        rows.append([log.title, ratios, coverages, f"{each[0]['cut_off_share']:.0%}"])
    headings = ["Open cases over counting down", "Between p10 and p90", "Test cases cut off"]
    return table(["`holdout`, `strict`, `earlier`", *headings], rows)


def outcomes(results: Results) -> str:
    rows = [
        [
            log.title,
            f"{log.boosting_auc:.3f}",
            *(
                f"{results[protocol][log.title]['auc'][name]:.3f}"
                for protocol in _PROTOCOLS
                for name in ("boosted", "state")
            ),
        ]
        for log in _DECIDED
    ]
    names = [name for protocol in _PROTOCOLS for name in (f"Default, `{protocol}`", "Per-state rate")]
    return table(["AUC", "Untuned boosting", *names], rows)


def costs(results: Results) -> str:
    rows = [
        [
            title,
            f"{found['seconds']:.1f} s",
            f"{found['cpu_seconds']:.1f} s",
            f"{found['gigabytes']:.1f} GB",
            f"{found['row_in_batch_us']:.2f} µs",
            f"{found['one_row_us']:.0f} µs",
        ]
        for title, found in results["costs"].items()
    ]
    return table(["Log", "Training", "CPU", "Memory", "Forecast, a row of 2,000", "One row"], rows)


def _over_countdown(found: dict) -> float:
    return found["open_cases"]["mae_days"] / found["open_cases"]["countdown_mae_days"]


def _or_note(write: Callable[[Results], str]) -> Callable[[Results], str]:
    def written(results: Results) -> str:
        try:
            return write(results)
        except KeyError:
            return "Not measured yet: run `python -m benchmarks.accuracy --resume`.\n"

    return written


WRITERS = {write.__name__: _or_note(write) for write in (targets, alerts, times, open_cases, outcomes, costs)}
