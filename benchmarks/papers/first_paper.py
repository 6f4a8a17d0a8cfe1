"""The tables of Ni et al., measured again under the `aets` protocol."""

from collections import defaultdict
from functools import partial
from itertools import product
from statistics import fmean, geometric_mean

from benchmarks.papers.results import Run, print_table, public_log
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
_MEDIANS = [("constant median", "sequence"), ("per-state median", "sequence")]
_LONGEST = 0.05

Method = tuple[str, str]


class Scores:
    def __init__(self, run: Run, methods: list[Method], logs=LOGS, longest_removed=0.0) -> None:
        self._results = defaultdict(list)
        for seed, log in product(range(run.seeds), logs):
            trial = Trial(LOGS[log], seed, longest_removed)
            for method in methods:
                key = "_".join(map(str, (log, seed, longest_removed, *method))).replace(" ", "-")
                self._results[log, method].append(run.kept(key, partial(trial.score, *method)))

    def each(self, log: str, method: Method, measure: str = "mae") -> list[float]:
        return [result[measure] for result in self._results[log, method]]

    def mean(self, log: str, method: Method, measure: str = "mae") -> float:
        return fmean(self.each(log, method, measure))

    def cell(self, log: str, method: Method) -> str:
        return f"{self.mean(log, method):.2f} / {self.mean(log, method, 'mse'):,.0f}"


def methods(run: Run) -> None:
    """Their Table 3."""
    compared = [*_PUBLISHED_MAE, *_MEDIANS]
    scores = Scores(run, compared)
    print_table(
        ["MAE / MSE", *LOGS],
        ([_name(method), *(scores.cell(log, method) for log in LOGS)] for method in compared),
    )
    print_table(["MAE over TS-sequence (the paper's)", *LOGS, "Geometric mean"], _ratios(scores))


def _ratios(scores: Scores) -> list[list[str]]:
    rows = []
    for method, published in _PUBLISHED_MAE.items():
        ours = [scores.mean(log, method) / scores.mean(log, TS) for log in LOGS]
        theirs = [mae / baseline for mae, baseline in zip(published, _PUBLISHED_MAE[TS], strict=True)]
        pairs = [*zip(ours, theirs, strict=True), (geometric_mean(ours), geometric_mean(theirs))]
        rows.append([_name(method), *(f"{our:.2f} ({their:.2f})" for our, their in pairs)])
    by_seed = [
        [a / b for a, b in zip(scores.each(log, AETS), scores.each(log, TS), strict=True)] for log in LOGS
    ]
    by_seed.append([geometric_mean(ratios) for ratios in zip(*by_seed, strict=True)])
    rows.append(
        ["AETS-sequence, range of the seeds", *(f"{min(each):.2f} to {max(each):.2f}" for each in by_seed)]
    )
    return rows


def ablations(run: Run) -> None:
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
    print_table(["MAE (in small states)", *LOGS, "Over TS-sequence"], rows)


def long_cases(run: Run) -> None:
    """Their Figure 7."""
    logs, compared = ["BPIC 2013", "BPIC 2012"], [TS, DATS, LSTM, AETS]
    both = [Scores(run, compared, logs, share) for share in (0.0, _LONGEST)]
    print_table(
        [
            "MAE / MSE",
            *(f"{log}, {cases}" for log in logs for cases in ("all", f"less the longest {_LONGEST:.0%}")),
        ],
        (
            [_name(method), *(scores.cell(log, method) for log in logs for scores in both)]
            for method in compared
        ),
    )


def later_cases(run: Run) -> None:
    """What random splits cannot show: how it does on cases that start after all that it learned from."""

    def measure(file: str) -> dict:
        log, process = public_log(file)
        found = evaluate(log, amended(process, sla=None), ["aets", "auto"], "holdout")
        return {result.name: result.mae_days for result in found.times}

    errors = [run.kept(f"later_{file}", partial(measure, file)) for file in LOGS.values()]
    print_table(["MAE", *LOGS], ([name, *(f"{each[name]:.2f}" for each in errors)] for name in errors[0]))


def _name(method: Method) -> str:
    return method[0] if method in (LSTM, *_MEDIANS) else "-".join(method)
