"""`casecast evaluate`: its table, its JSON and its page."""

import re
import subprocess
import sys
from pathlib import Path

import msgspec
import polars as pl
import pytest

from stream_app.errors import InputError
from stream_app.logs.sample import sample_log, sample_process
from stream_app.reports.evaluation import evaluation_page
from stream_app.reports.evaluation_text import evaluation_text
from stream_app.reports.plots import amount_axis
from stream_app.training.evaluation.results import Evaluation
from stream_app.training.evaluation.run import evaluate
from tests.papers.logs import desk, invoices

PROCESS = Path(__file__).parents[2] / "models" / "sample.toml"
BASELINES = ["per-state median", "per-state mean", "constant median"]
MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    log = sample_log(300).with_columns(pl.col("activity").replace("Check invoice", MARKUP))
    log.write_csv(folder / "invoices.csv")
    options = ["--predictor", "average", "--predictor", "linear", "--outcome-predictor", "naive-bayes"]
    command = [Path(sys.executable).with_name("casecast"), "evaluate", "invoices.csv", "--process", PROCESS]
    done = subprocess.run(
        [*command, *options, "--json", "--report", "report.html"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return msgspec.json.decode(done.stdout, type=Evaluation), (folder / "report.html").read_text()


def test_every_predictor_stands_beside_the_baselines(written):
    found, _ = written
    assert [each.name for each in found.times] == ["average", "linear", *BASELINES]
    assert [each.name for each in found.outcomes] == ["naive-bayes", "per-state rate", "constant rate"]
    assert [each.name for each in found.alerts] == ["average", "linear", "80% rule", "50% rule"]
    assert len({each.predictions for each in found.times}) == 1
    assert found.time("linear").training_seconds > 0


def test_the_table_has_the_figures_of_the_json(written):
    found, _ = written
    rows = [line.split() for line in evaluation_text(found).splitlines()]
    linear, outcome = found.time("linear"), found.outcomes[0]
    assert ["linear", f"{linear.mae_days:.2f}", f"{linear.mse_days2:.1f}"] in [row[:3] for row in rows]
    assert ["naive-bayes", f"{outcome.auc:.3f}"] in [row[:2] for row in rows]


def test_the_page_has_its_plots_loads_nothing_and_keeps_names_as_text(written):
    _, page = written
    plots = ["Precision against warning", "Calibration", "Error as a case goes on", "ROC"]
    assert re.findall("<figcaption>(.*?)</figcaption>", page) == plots
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search(r"<script|src=|href=\"(?!data:|#)|url\(|\bnan\b", page)


def test_five_random_splits_are_pooled_and_have_times_only():
    found = evaluate(invoices(60), sample_process(), ["average"], "aets")
    assert (found.splits, found.outcomes, found.alerts, found.times[0].open_cases) == (5, [], [], None)
    assert "in each of 5 splits" in evaluation_page(found, "invoices.csv")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("hours", "unit"), [(0, "seconds"), (0.5, "minutes"), (20, "hours")])
def test_errors_are_shown_in_a_unit_that_suits_them(hours, unit):
    steps = [(("Open", 99 * case), ("Close", 99 * case + hours * (case % 3))) for case in range(30)]
    found = evaluate(*desk((case, *step) for case, two in enumerate(steps) for step in two), ["average"])
    for shown in (evaluation_text(found), evaluation_page(found, "desk.csv")):
        assert f"Remaining time at events, in {unit}" in shown


@pytest.mark.parametrize(("exported_after", "share"), [(10, 0), (2, 0.7)])
def test_it_says_when_the_export_cuts_the_test_cases_short(exported_after, share):
    """A case starts each hour and lasts nine. The log has no end activities, so a cut case looks finished."""
    rows = [
        (case, name, case + hours) for case in range(50) for name, hours in zip("ABC", (0, 2, 9), strict=True)
    ]
    found = evaluate(*desk(row for row in rows if row[2] <= 49 + exported_after), ["average"], "holdout")
    assert found.cut_off_share == pytest.approx(share)
    assert ("outlast" in evaluation_text(found)) == bool(share)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predictors": ["average", "lasoo"]}, "unknown predictor 'lasoo'.*lasso"),
        ({"predictors": []}, "at least one predictor"),
        ({"protocol": "hold-out"}, "unknown protocol 'hold-out'.*holdout"),
        ({"protocol": "aets", "outcome_predictors": ["svm"]}, "strict or holdout"),
    ],
)
def test_a_wrong_request_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(invoices(60), sample_process(), **arguments)


@pytest.mark.parametrize("largest", [0, 1e-4, 0.7, 1, 6, 6.01, 59, 12_345, 3e7])
def test_an_axis_holds_its_largest_value_in_a_few_distinct_ticks(largest):
    axis = amount_axis("", largest)
    assert 0 <= axis.share(largest) <= 1
    assert 3 <= len({label for _, label in axis.ticks}) == len(axis.ticks) <= 7
