import gzip
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from stream_app.cli.main import app


def test_the_tutorial_runs_and_prints_what_it_shows(data, pytestconfig, tmp_path, monkeypatch):
    page = (pytestconfig.rootpath / "docs" / "tutorial.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("helpdesk.csv").write_bytes(gzip.decompress((data / "logs" / "helpdesk_full.csv.gz").read_bytes()))
    process, printed = Path("helpdesk.toml"), ""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "toml":
            process.write_text(process.read_text().partition("\n[sla]")[0] + "\n" + block)
        elif language == "text":
            assert set(block.splitlines()) <= set(printed.splitlines())
        else:
            for line in block.splitlines():
                command, _, target = line.partition(" > ")
                result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed += result.stdout
                if target:
                    Path(target).write_text(result.stdout)
    assert all(name in printed for name in ("MAE", "Within p10-p90", "Caught", "Median notice", "80% rule"))
    assert '"status":"at_risk"' in Path("replayed/alerts.jsonl").read_text()
