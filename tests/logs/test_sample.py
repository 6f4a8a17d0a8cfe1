import polars as pl

from stream_app.analysis.cases import case_summary
from stream_app.analysis.leaks import find_leaks
from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log, sample_process
from stream_app.process.process_file import read_process


def test_the_seed_decides_the_log():
    assert sample_log(20, seed=1).equals(sample_log(20, seed=1))
    assert not sample_log(20, seed=1).equals(sample_log(20, seed=2))


def test_every_case_ends_and_about_a_fifth_are_late():
    process = sample_process()
    log = read_log(sample_log(), process)
    cases = case_summary(log, process)
    assert (cases.height, cases["open"].sum(), log.rejected, find_leaks(log, process)) == (3_000, 0, (), {})
    assert 0.15 < cases.select((pl.col("duration") > process.sla.within).mean()).item() < 0.25


def test_the_shipped_process_files_are_valid(pytestconfig):
    processes = {path.stem: read_process(path) for path in (pytestconfig.rootpath / "models").glob("*.toml")}
    assert processes["sample"] == sample_process()
