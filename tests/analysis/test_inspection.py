import json
from collections import Counter
from contextvars import copy_context
from html.parser import HTMLParser
from itertools import combinations

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from stream_app.analysis.inspection import inspect_log
from stream_app.cli.main import app
from stream_app.errors import InputError
from stream_app.logs.read import read_log
from stream_app.process.process_file import amended
from stream_app.process.transition_system import mine
from stream_app.reports.process_map import BOX_HEIGHT, BOX_WIDTH, draw
from tests.logs.files import PLAIN

HOUR = 3_600
TICKETS = """case,activity,from,time
1,Open,2024-01-01 00:00,2024-01-01 01:00
1,Close,2024-01-01 03:00,2024-01-01 04:00
2,Open,2024-01-02 00:00,2024-01-02 02:00
2,Close,2024-01-02 06:00,2024-01-02 06:00
3,Open,2024-01-03 00:00,2024-01-03 09:00
3,Ask,2024-01-03 19:00,2024-01-03 23:00
3,Close,2024-01-03 23:00,2024-01-04 00:00
4,Open,2024-01-05 00:00,2024-01-05 02:00
"""


def casecast(*arguments):
    """In a copy of the context, so that the progress which commands turn on stays off for other tests."""
    return copy_context().run(CliRunner().invoke, app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def tickets(tmp_path):
    (path := tmp_path / "tickets.csv").write_text(TICKETS)
    return path


def test_figures_worked_out_by_hand(tickets):
    process = amended(PLAIN, log={"start": "from"}, cases={"end_activities": "Close", "off_path": "Ask"})
    found = inspect_log(read_log(tickets, process), process)
    assert (found.cases, found.open_cases, found.events, found.activities, found.variants) == (4, 1, 16, 3, 3)
    assert (found.first_event, found.last_event) == ("2024-01-01T00:00:00Z", "2024-01-05T02:00:00Z")
    activities = [(each.name, each.count, each.median_seconds / HOUR) for each in found.slowest_activities]
    assert activities == [("Ask", 1, 4), ("Open", 4, 2), ("Close", 3, 1)]
    handovers = [(each.source, each.target, each.median_seconds / HOUR) for each in found.slowest_handovers]
    assert handovers == [("Open", "Ask", 10), ("Open", "Close", 3), ("Ask", "Close", 0)]
    on, off = found.happy_path.on, found.happy_path.off
    assert (on.cases, on.median_seconds / HOUR, off.cases, off.median_seconds / HOUR) == (2, 5, 1, 24)
    assert (found.commonest_variants[0].activities, found.commonest_variants[0].cases) == (
        ["Open", "Close"],
        2,
    )


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("ABCDE", min_size=1, max_size=9), min_size=1, max_size=12))
def test_counts_agree_with_mining_and_the_map_is_whole(traces):
    rows = [(case, name, "2024-01-01") for case, trace in enumerate(traces) for name in trace]
    process = amended(PLAIN, states={"ignore": "E"})
    found = inspect_log(
        read_log(pl.DataFrame(rows, ["case", "activity", "time"], orient="row"), process), process
    )
    variants = Counter(map(tuple, traces))
    assert found.variants == len(variants)
    for abstraction, counts in found.state_counts.items():
        for horizon, count in counts.items():
            assert count == len(
                mine(variants, abstraction, horizon if horizon == "all" else int(horizon), "E").states
            )
    drawing = draw(found.process_map)
    ends = {None, *"".join(traces)}
    assert {arrow.handover.source for arrow in drawing.arrows} == ends
    assert {arrow.handover.target for arrow in drawing.arrows} == ends
    for one, other in combinations(drawing.boxes, 2):
        assert abs(one.x - other.x) >= BOX_WIDTH or abs(one.y - other.y) >= BOX_HEIGHT


def test_init_then_inspect(tickets, tmp_path):
    tickets.write_text(TICKETS.replace("from", "start") + ",Open,2024-01-06,2024-01-06\n")
    (process := tmp_path / "tickets.toml").write_text(casecast("init", tickets).stdout)
    given, proposed = (
        casecast("inspect", tickets, "--json", "--process", process),
        casecast("inspect", tickets, "--json"),
    )
    found = json.loads(given.stdout)
    assert found == json.loads(proposed.stdout)
    assert [found[key] for key in ("cases", "events", "activities", "states", "rejected_rows")] == [
        4,
        16,
        3,
        5,
        1,
    ]
    assert found["rejected"] == [{"line": 10, "reason": "expected a case id in 'case', found nothing"}]
    assert "1 row rejected:\n  line 10" in given.stderr
    assert "No process file" in proposed.stderr and "No process file" not in given.stderr


def test_misspelt_and_look_alike_activities_are_pointed_out(tickets, tmp_path):
    tickets.write_text(TICKETS.replace("4,Open", "4,open"))
    (process := tmp_path / "tickets.toml").write_text(
        'name = "t"\nlog = {case = "case", activity = "activity", timestamp = "time"}\n'
        'cases.end_activities = "Closed"'
    )
    result = casecast("inspect", tickets, "--process", process)
    assert "did you mean 'Close'?" in result.stderr
    assert "'Open' and 'open' look alike" in result.stderr
    assert "no case has finished" in result.stdout


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= set(attributes)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_and_the_report_loads_nothing(tickets, tmp_path):
    script, image = "<script>alert(1)</script>", "=1+1<img src=x>\x1b[2J"
    tickets.write_text(TICKETS.replace("Open", script).replace("Ask", image) + f"5,A,,{script}\n")
    result = casecast("inspect", tickets, "--report", tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text())
    assert "svg" in page.tags and not page.tags & {"script", "img"}
    assert script in page.text and "=1+1<img src=x>" in page.text
    assert [value for name, value in page.attributes if name in ("src", "href")] == ["data:,"]
    assert "\\x1b[2J" in result.stdout


def test_the_report_never_replaces_the_log(tickets):
    with pytest.raises(InputError, match="overwrite"):
        casecast("inspect", tickets, "--report", tickets)
    assert tickets.read_text() == TICKETS
