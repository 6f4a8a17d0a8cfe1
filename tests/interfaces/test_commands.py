"""The commands that need no server, run as a user runs them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUNDLE = ROOT / "models" / "sample-auto"


def casecast(*arguments, status=0):
    command = [Path(sys.executable).with_name("casecast"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def invoices(tmp_path_factory):
    path = tmp_path_factory.mktemp("log") / "invoices.csv"
    path.write_text(casecast("sample", "--cases", 300, "--seed", 5).stdout)
    return path


def lines_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_help_loads_nothing_heavy():
    script = "import sys, stream_app.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "polars", "numba", "faust", "pydantic", "redis"} & set(loaded)


def test_the_demo_says_that_it_is_simulated_and_shows_the_baselines():
    shown = casecast("demo").stdout
    assert [
        part for part in ("SIMULATED", "sla at_risk", "per-state median", "80% rule") if part not in shown
    ] == []


def test_from_an_export_to_predictions_without_a_process_file(invoices, tmp_path):
    casecast("train", invoices, "--out", tmp_path / "model")
    casecast("replay", invoices, "--model", tmp_path / "model", "--out", tmp_path / "out")
    on_events = [each for each in lines_of(tmp_path / "out/predictions.jsonl") if each["trigger"] == "event"]
    assert len(on_events) == len(invoices.read_text().splitlines()) - 1
    assert {each["status"] for each in lines_of(tmp_path / "out/alerts.jsonl")} >= {"breached", "resolved"}
    assert lines_of(tmp_path / "out/dead-letters.jsonl") == []


def test_a_row_that_cannot_be_read_becomes_a_dead_letter(invoices, tmp_path):
    header, first, *rest = invoices.read_text().splitlines()
    broken = first.replace("2024", "someday")
    (tmp_path / "log.csv").write_text("\n".join([header, broken, *rest]))
    casecast("replay", tmp_path / "log.csv", "--model", BUNDLE, "--out", tmp_path)
    assert [(each["reason"], each["line"]) for each in lines_of(tmp_path / "dead-letters.jsonl")] == [
        ("rejected_row", 2)
    ]


def test_an_exported_transition_system_can_be_supplied(invoices, tmp_path):
    exported = casecast("states", "--model", BUNDLE).stdout
    (tmp_path / "states.json").write_text(exported)
    process = (ROOT / "models/sample.toml").read_text() + '\n[states]\nfile = "states.json"\n'
    (tmp_path / "process.toml").write_text(process)
    options = "--process", tmp_path / "process.toml", "--predictor", "average", "--out", tmp_path / "model"
    casecast("train", invoices, *options)
    assert casecast("states", "--model", tmp_path / "model").stdout == exported


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["demo", "missing.csv"], "missing.csv"),
        (["demo", "--process", "missing.toml"], "expected LOG"),
        (["replay", "missing.csv", "--model", BUNDLE], "--out DIR or --broker"),
        (["replay", "missing.csv", "--model", ROOT / "docs", "--out", "unused"], "manifest.json"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(arguments, cause):
    done = casecast(*arguments, status=2)
    assert done.stdout == ""
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
