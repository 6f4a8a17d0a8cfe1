"""The manual's examples run, and its links and tables match the product."""

import re
from pathlib import Path

import pytest
import typer.main

from stream_app.cli.main import app
from stream_app.process.definition import Process, Section
from stream_app.process.process_file import read_process
from stream_app.process.system_file import read_system

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text()


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run_and_end_in_a_breach(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples(page, "python")), {})
    assert "breached" in capsys.readouterr().out


def test_the_example_process_files_and_transition_system_are_valid(tmp_path):
    [whole], [sla] = examples("docs/process-file.md", "toml"), examples("docs/sla.md", "toml")
    (tmp_path / "process.toml").write_text(whole.partition("[sla]")[0] + sla)
    assert read_process(tmp_path / "process.toml").sla.calendar.holidays == ("IT",)
    (tmp_path / "states.json").write_text(examples("docs/states.md", "json")[0])
    assert read_system(tmp_path / "states.json").follow("Waiting", "Reply") == "In hand"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in text_of("README.md")] == []


def test_every_command_and_every_key_is_described():
    commands = typer.main.get_command(app).commands
    assert [name for name in commands if f"| `{name}" not in text_of("docs/commands.md")] == []
    keys = {key for section in Section.__subclasses__() for key in section.model_fields}
    assert keys > set(Process.model_fields)
    assert [
        key for key in keys if not re.search(rf"`(\[|{{ )?{key}\b", text_of("docs/process-file.md"))
    ] == []
