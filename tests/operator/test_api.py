"""The JSON API and the export, over the memory store and over Redis."""

import csv
import io
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from deploy.services import Redis
from stream_app.store.redis_layout import Layout, write_layout
from stream_app.web import search
from tests.operator import truth
from tests.operator.cases import HOSTILE_NAMES, NOW, Cases, event

_ORDER = ["at_risk", "on_track", "breached"]


@pytest.fixture(scope="module", params=["memory", "redis"])
def where(request):
    return request.getfixturevalue("redis_url") if request.param == "redis" else None


@pytest.fixture(scope="module")
def invoices(model, where, invoice_events):
    return Cases(model.renamed("api-invoices"), where).feed(invoice_events)


@pytest.fixture(scope="module")
def client(serve, invoices):
    return serve(invoices)


@pytest.fixture(scope="module")
def expected(invoices):
    return truth.open_cases(invoices.predictions, invoices.alerts)


@pytest.fixture
def empty(model, name, where):
    return Cases(model.renamed(name), where)


def rows_of(answer):
    return list(csv.DictReader(io.StringIO(answer.body.decode("utf-8-sig"), newline="")))


def test_every_open_case_is_listed_once_with_its_latest_prediction(client, expected):
    listed = client.cases(view="all", limit=7)
    assert sorted(case["case_id"] for case in listed) == sorted(expected)
    shared = (
        "standing seq as_of state basis remaining_seconds expected_end deadline breach_probability outcome"
    )
    for case in listed:
        for field in shared.split():
            assert case[field] == expected[case["case_id"]][field], field


def test_the_order_is_standing_then_risk_then_deadline(client):
    keys = [
        (_ORDER.index(case["standing"]), -int(100 * case["risk"] + 0.5), case["deadline"][:16])
        for case in client.cases(view="all")
    ]
    assert keys == sorted(keys)
    assert {key[0] for key in keys} == {0, 1, 2}


def test_the_views_and_their_counts_keep_the_breached_apart(client, expected):
    counts = client.get("/api/cases").json["counts"]
    assert {view: counts[view] for view in _ORDER} == Counter(case["standing"] for case in expected.values())
    for view in _ORDER:
        assert set(client.ids(view=view)) == {
            key for key, case in expected.items() if case["standing"] == view
        }
    assert client.ids() == client.ids(view="at_risk") + client.ids(view="on_track")


def test_each_filter_keeps_exactly_its_matches_in_order(client):
    everything, tomorrow = client.cases(view="all"), (NOW + timedelta(days=1)).timestamp()
    state = everything[0]["state"]

    def has(case, **attributes):
        return attributes.items() <= case["attributes"].items()

    for parameters, wanted in [
        ({"state": state}, lambda case: case["state"] == state),
        (
            {"where": ["department=IT", "channel=portal"]},
            lambda case: has(case, department="IT", channel="portal"),
        ),
        ({"due_within": "1d"}, lambda case: truth.instant(case["deadline"]) <= tomorrow),
        ({"q": " MARKETING  email"}, lambda case: has(case, department="Marketing", channel="email")),
        ({"q": "inv-003"}, lambda case: case["case_id"].startswith("INV-003")),
    ]:
        matches = [case["case_id"] for case in everything if wanted(case)]
        assert 0 < len(matches) < len(everything), parameters
        assert client.ids(view="all", limit=3, **parameters) == matches


def test_a_search_that_runs_out_of_time_goes_on_with_the_next_request(client, monkeypatch):
    matches = client.ids(view="all", q="paper")
    monkeypatch.setattr(search, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(search, "_CASES_A_TURN", 4)
    assert len(client.get("/api/cases", view="all", q="paper").json["cases"]) < len(matches)
    assert client.ids(view="all", q="paper") == matches


def test_a_closed_case_is_found_by_its_exact_id(client):
    page = client.get("/api/cases", q="INV-00001").json
    assert (page["exact"]["standing"], page["cases"]) == ("closed", [])


def test_a_case_has_its_latest_events_and_its_reasons(client, invoices, invoice_rows):
    case_id = client.ids(view="at_risk")[0]
    case = client.get(f"/api/cases/{case_id}").json
    rows = invoice_rows.filter(invoice=case_id).reverse().head(16).to_dicts()
    assert [
        (each["activity"], each["lifecycle"], truth.instant(each["timestamp"])) for each in case["events"]
    ] == [(row["activity"], row["lifecycle"], row["timestamp"].timestamp()) for row in rows]
    alert = [each for each in truth.by_case(invoices.alerts)[case_id] if each["type"] == "sla"][-1]
    assert case["alerts"][0] == {"type": "sla", "status": "at_risk", "reasons": alert["reasons"]}


def test_the_export_is_the_whole_filtered_view(client):
    listed = client.cases(view="all", where="channel=portal")
    rows = rows_of(client.get("/cases.csv", view="all", where="channel=portal", limit=2))
    assert [(row["case_id"], float(row["breach_probability"]), row["attribute:clerk"]) for row in rows] == [
        (case["case_id"], case["breach_probability"], case["attributes"]["clerk"]) for case in listed
    ]
    assert rows[0]["deadline"] == listed[0]["deadline"].replace("T", " ").removesuffix("Z")


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"view": "at-risk"}, "at_risk"),
        ({"limt": "5"}, "limit"),
        ({"limit": "1001"}, "from 1 to 1000"),
        ({"after": "page2"}, "the `next` of an earlier answer"),
        ({"where": "colour=red"}, "department"),
        ({"due_within": "soon"}, "due_within"),
    ],
)
def test_a_bad_parameter_is_named(client, parameters, message):
    answer = client.get("/api/cases", **parameters)
    assert answer.status == 400
    assert message in answer.json["error"]


def test_an_unknown_case_is_not_found(client):
    assert [client.get(path).status for path in ("/api/cases/none", "/api/cases/%FF", "/case?id=x")] == [
        404
    ] * 3


def test_pages_of_equal_cases_neither_skip_nor_repeat_when_cases_leave(serve, empty):
    ids = sorted((f"{first}{n}" for first in "aZé_" for n in range(60)), key=str.encode)
    client = serve(empty.feed(map(event, ids)))
    assert client.ids(view="all", limit=100) == ids
    page = client.get("/api/cases", view="all").json
    empty.feed(event(case["case_id"], "Pay invoice") for case in page["cases"])
    following = client.get("/api/cases", view="all", after=page["next"]).json
    assert [case["case_id"] for case in following["cases"]] == ids[50:100]


def test_any_id_survives_paging_search_and_its_own_address(serve, empty):
    client = serve(empty.feed(map(event, HOSTILE_NAMES)))
    assert sorted(client.ids(view="all", limit=1)) == sorted(HOSTILE_NAMES)
    for case_id in HOSTILE_NAMES:
        assert client.get("/api/cases", q=case_id).json["exact"]["case_id"] == case_id
        assert client.get(f"/api/cases/{quote(case_id, safe='')}").json["case_id"] == case_id


def test_no_exported_text_can_be_a_formula(serve, empty):
    safe = {"=1+1": "'=1+1", "@x": "'@x", "-2": "'-2", "+2": "'+2", "a;=1": "a;'=1", 'é,"b"': 'é,"b"'}
    empty.feed(event(text, text, clerk=text, amount=-5) for text in safe)
    rows = rows_of(serve(empty).get("/cases.csv", view="all"))
    assert {(row["case_id"], row["activity"]) for row in rows} == {(text, text) for text in safe.values()}
    assert {row["attribute:clerk"] for row in rows} >= {"'=1+1", "'@x"}
    assert {row["attribute:amount"] for row in rows} == {"-5.0"}


def test_an_empty_list_exports_its_header(serve, empty):
    client = serve(empty)
    assert client.get("/api/cases").json["complete_to"] is None
    assert client.get("/cases.csv").text.startswith("\ufeffcase_id,standing,")


def test_live_data_is_stale_once_the_clock_falls_behind(serve, model, name, redis_url):
    cases, now = Cases(model.renamed(name), redis_url), datetime.now(UTC)
    client = serve(cases.feed([], now - timedelta(minutes=10), "live"))
    assert client.get("/api/cases").json["stale"]
    assert "These forecasts are out of date" in client.get("/").text
    cases.feed([], now, "live")
    assert not client.get("/api/cases").json["stale"]
    assert "These forecasts are out of date" not in client.get("/").text


def test_a_rebuild_or_a_dead_redis_is_no_empty_list(serve, model, start_server):
    server = start_server(Redis)
    cases = Cases(model, server.url).feed([event("A")])
    client = serve(cases)
    write_layout(cases.redis, model.process.name, Layout(partitions=3, rebuilding=True), replace=True)
    assert "being rebuilt" in client.get("/api/cases").json["error"]
    server.kill()
    assert [client.get(path).status for path in ("/", "/api/cases", "/cases.csv")] == [503] * 3


def test_a_case_whose_clock_stopped_late_cannot_be_saved(serve, model):
    sla = model.process.sla.model_copy(update={"stop_at": ("Approve invoice",)})
    cases = Cases(replace(model, process=model.process.model_copy(update={"sla": sla})))
    for case_id, days in (("late", 9), ("in time", 1)):
        cases.feed([event(case_id, timestamp=NOW - timedelta(days=days)), event(case_id, "Approve invoice")])
    client = serve(cases)
    assert (client.ids(view="breached"), client.ids()) == (["late"], ["in time"])
