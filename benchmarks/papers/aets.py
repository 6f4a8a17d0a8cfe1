"""The tables of Ni et al., measured again under the `aets` protocol.

python -m benchmarks.papers.aets methods --seeds 5      their Table 3
python -m benchmarks.papers.aets ablations --seeds 1    their Figures 8 to 10
python -m benchmarks.papers.aets long-cases --seeds 1   their Figure 7
"""

from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean, geometric_mean

from benchmarks.papers.results import cached, command_line, print_table
from benchmarks.papers.trial import VARIANTS, Trial

LOGS = {
    "Helpdesk": "helpdesk_tax.csv",
    "Hospital Billing": "hospital_billing.csv.gz",
    "BPIC 2013": "bpic2013_incidents.xes.gz",
    "BPIC 2012": "bpic2012_w_complete_tax.csv",
}
TS, AETS, LSTM = ("TS", "sequence"), ("AETS", "sequence"), ("LSTM", "sequence")
_ABSTRACTIONS = ("set", "multiset", "sequence")
_METHODS = [*product(("TS", "DATS"), _ABSTRACTIONS), LSTM, *product(["AETS"], _ABSTRACTIONS)]
_PUBLISHED_MAE = {
    TS: (7.313, 72.404, 8.431, 1.584),
    ("DATS", "sequence"): (6.183, 56.088, 6.099, 1.381),
    LSTM: (5.981, 55.818, 5.139, 1.415),
    AETS: (5.423, 39.323, 4.088, 1.317),
}
_LONGEST = 0.05

Method = tuple[str, str]


class Scores:
    def __init__(
        self, cache: Path, seeds: int, methods: list[Method], logs=LOGS, longest_removed=0.0
    ) -> None:
        self._results = defaultdict(list)
        for seed, log in product(range(seeds), logs):
            trial = Trial(LOGS[log], seed, longest_removed)
            for method in methods:
                key = "_".join(map(str, (log, seed, longest_removed, *method))).replace(" ", "-")
                self._results[log, method].append(cached(cache, key, lambda t=trial, m=method: t.score(*m)))

    def each(self, log: str, method: Method, measure: str = "mae") -> list[float]:
        return [result[measure] for result in self._results[log, method]]

    def mean(self, log: str, method: Method, measure: str = "mae") -> float:
        return fmean(self.each(log, method, measure))

    def cell(self, log: str, method: Method) -> str:
        return f"{self.mean(log, method):.2f} / {self.mean(log, method, 'mse'):,.0f}"


def methods(cache: Path, seeds: int) -> None:
    scores = Scores(cache, seeds, _METHODS)
    print_table(
        ["MAE / MSE", *LOGS],
        ([_name(method), *(scores.cell(log, method) for log in LOGS)] for method in _METHODS),
    )
    rows = []
    for method, published in list(_PUBLISHED_MAE.items())[1:]:
        ours = [scores.mean(log, method) / scores.mean(log, TS) for log in LOGS]
        theirs = [mae / baseline for mae, baseline in zip(published, _PUBLISHED_MAE[TS], strict=True)]
        pairs = [*zip(ours, theirs, strict=True), (geometric_mean(ours), geometric_mean(theirs))]
        rows.append([_name(method), *(f"{our:.3f} ({their:.2f})" for our, their in pairs)])
    by_seed = [
        [a / b for a, b in zip(scores.each(log, AETS), scores.each(log, TS), strict=True)] for log in LOGS
    ]
    by_seed.append([geometric_mean(ratios) for ratios in zip(*by_seed, strict=True)])
    rows.append(
        ["AETS-sequence, range of the seeds", *(f"{min(each):.2f} to {max(each):.2f}" for each in by_seed)]
    )
    print_table(["MAE over TS-sequence (the paper's)", *LOGS, "Geometric mean"], rows)


def ablations(cache: Path, seeds: int) -> None:
    variants = [(name, "sequence") for name in VARIANTS]
    scores = Scores(cache, seeds, [TS, *variants])
    rows = []
    for method in variants:
        ratio = geometric_mean(scores.mean(log, method) / scores.mean(log, TS) for log in LOGS)
        cells = (
            f"{scores.mean(log, method):.2f} ({scores.mean(log, method, 'mae_in_small_states'):.2f})"
            for log in LOGS
        )
        rows.append([method[0], *cells, f"{ratio:.3f}"])
    print_table(["MAE (in small states)", *LOGS, "Over TS-sequence"], rows)


def long_cases(cache: Path, seeds: int) -> None:
    logs, compared = ["BPIC 2013", "BPIC 2012"], list(_PUBLISHED_MAE)
    both = [Scores(cache, seeds, compared, logs, share) for share in (0.0, _LONGEST)]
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


def _name(method: Method) -> str:
    return "LSTM" if method == LSTM else "-".join(method)


if __name__ == "__main__":
    tables = {"methods": methods, "ablations": ablations, "long-cases": long_cases}
    parser = command_line(__doc__, tables)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    tables[arguments.table](arguments.cache, arguments.seeds)
