"""The tables of Ni et al., measured again under the `aets` protocol."""

from collections import defaultdict
from functools import partial
from itertools import product
from statistics import fmean, geometric_mean

import numpy as np

from benchmarks.papers.results import Run, public_log, table
from benchmarks.papers.trial import VARIANTS, Trial
from stream_app.process.process_file import amended
from stream_app.training.evaluation.run import evaluate

LOGS = {
    "Helpdesk": "helpdesk_tax.csv",
    "Hospital Billing": "hospital_billing.csv.gz",
    "BPIC 2013": "bpic2013_incidents.xes.gz",
    "BPIC 2012": "bpic2012_w_complete_tax.csv",
}
TS, DATS, LSTM, AETS = ((name, "sequence") for name in ("TS", "DATS", "LSTM", "AETS"))
_PUBLISHED_MAE = {
    ("TS", "set"): (7.800, 72.622, 10.456, 1.745),
    ("TS", "multiset"): (7.401, 72.401, 8.801, 1.584),
    TS: (7.313, 72.404, 8.431, 1.584),
    ("DATS", "set"): (6.312, 56.562, 6.427, 1.503),
    ("DATS", "multiset"): (6.305, 56.192, 6.523, 1.381),
    DATS: (6.183, 56.088, 6.099, 1.381),
    LSTM: (5.981, 55.818, 5.139, 1.415),
    ("AETS", "set"): (5.707, 39.330, 4.751, 1.346),
    ("AETS", "multiset"): (5.565, 38.894, 4.485, 1.312),
    AETS: (5.423, 39.323, 4.088, 1.317),
}
_MEDIANS = [(name, "sequence") for name in ("constant median", "median end date", "per-state median")]
_DEFAULT = ("AETS", "default")
_LONGEST = 0.05

Method = tuple[str, str]


class Scores:
    def __init__(self, run: Run, methods: list[Method], logs=LOGS, longest_removed=0.0) -> None:
        self._results = defaultdict(list)
        for seed, log in product(range(run.seeds), logs):
            trial = Trial(LOGS[log], seed, longest_removed)
            for method in methods:
                key = f"{log}{' less the longest' * bool(longest_removed)}, seed {seed}: {' '.join(method)}"
                self._results[log, method].append(run.kept(key, partial(trial.score, *method)))

    def each(self, log: str, method: Method, measure: str = "mae") -> list[float]:
        return [result[measure] for result in self._results[log, method]]

    def mean(self, log: str, method: Method, measure: str = "mae") -> float:
        return fmean(self.each(log, method, measure))

    def cell(self, log: str, method: Method) -> str:
        return f"{self.mean(log, method):.2f} / {self.mean(log, method, 'mse'):,.0f}"


def aets(run: Run) -> str:
    """AETS with the paper's states and with the default ones, beside the baselines that need no learning."""
    compared = [*_MEDIANS, TS, AETS, _DEFAULT]
    scores = Scores(run, compared)
    rows = [[_name(method), *(f"{scores.mean(log, method):.2f}" for log in LOGS), ""] for method in compared]
    rows.append(["AETS-sequence over TS (the paper's)", *_ratios(scores, AETS)])
    for rival in (_MEDIANS[-1], TS):
        ratios = [scores.mean(log, _DEFAULT) / scores.mean(log, rival) for log in LOGS]
        cells = (f"{ratio:.2f}" for ratio in (*ratios, geometric_mean(ratios)))
        rows.append([f"AETS-default over {rival[0]}", *cells])
    by_seed = [np.divide(scores.each(log, _DEFAULT), scores.each(log, TS)) for log in LOGS]
    by_seed.append([geometric_mean(ratios) for ratios in zip(*by_seed, strict=True)])
    rows.append(["The same, best to worst split", *(f"{min(of):.2f} to {max(of):.2f}" for of in by_seed)])
    return table([f"MAE, days, {_splits(run)}", *LOGS, "Geometric mean"], rows)


def methods(run: Run) -> str:
    """Their Table 3."""
    compared = list(_PUBLISHED_MAE)
    scores = Scores(run, compared)
    errors = table(
        [f"MAE / MSE, {_splits(run)}", *LOGS],
        ([_name(method), *(scores.cell(log, method) for log in LOGS)] for method in compared),
    )
    ratios = table(
        ["MAE over TS-sequence (the paper's)", *LOGS, "Geometric mean"],
        ([_name(method), *_ratios(scores, method)] for method in _PUBLISHED_MAE if method != TS),
    )
    return f"{errors}\n{ratios}"


def _ratios(scores: Scores, method: Method) -> list[str]:
    ours = [scores.mean(log, method) / scores.mean(log, TS) for log in LOGS]
    theirs = np.divide(_PUBLISHED_MAE[method], _PUBLISHED_MAE[TS])
    pairs = [*zip(ours, theirs, strict=True), (geometric_mean(ours), geometric_mean(theirs))]
    return [f"{our:.2f} ({their:.2f})" for our, their in pairs]


def ablations(run: Run) -> str:
    """Their Figures 8 to 10."""
    variants = [(name, "sequence") for name in VARIANTS]
    scores = Scores(run, [TS, *variants])
    rows = []
    for method in variants:
        ratio = geometric_mean(scores.mean(log, method) / scores.mean(log, TS) for log in LOGS)
        cells = (
            f"{scores.mean(log, method):.2f} ({scores.mean(log, method, 'mae_in_small_states'):.2f})"
            for log in LOGS
        )
        rows.append([method[0], *cells, f"{ratio:.3f}"])
    return table([f"MAE (in small states), {_splits(run)}", *LOGS, "Over TS-sequence"], rows)


def long_cases(run: Run) -> str:
    """Their Figure 7."""
    logs, compared = ["BPIC 2013", "BPIC 2012"], [TS, DATS, LSTM, AETS]
    both = [Scores(run, compared, logs, share) for share in (0.0, _LONGEST)]
    return table(
        [
            f"MAE / MSE, {_splits(run)}",
            *(f"{log}, {cases}" for log in logs for cases in ("all", f"less the longest {_LONGEST:.0%}")),
        ],
        (
            [_name(method), *(scores.cell(log, method) for log in logs for scores in both)]
            for method in compared
        ),
    )


def later_cases(run: Run) -> str:
    """What random splits cannot show: how it does on cases that start after all that it learned from."""

    def measure(file: str) -> dict:
        log, process = public_log(file)
        found = evaluate(log, amended(process, sla=None), ["aets", "auto"], "holdout")
        return {result.name: [result.mae_days, result.open_cases.mae_days] for result in found.times}

    errors = [run.kept(f"later cases: {file}", partial(measure, file)) for file in LOGS.values()]
    return table(
        ["MAE, days, at events / of open cases", *LOGS],
        ([name, *("{:.2f} / {:.2f}".format(*each[name]) for each in errors)] for name in errors[0]),
    )


def _splits(run: Run) -> str:
    return f"{run.seeds} split{'s' * (run.seeds > 1)}"


def _name(method: Method) -> str:
    return method[0] if method in (LSTM, *_MEDIANS) else "-".join(method)
