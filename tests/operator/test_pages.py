"""The worklist and the case page in headless Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from stream_app.logs.read import read_log
from stream_app.logs.sample import sample_log
from stream_app.process.process_file import amended
from stream_app.training.train import train
from stream_app.wording import printable
from tests.operator.cases import HOSTILE_NAMES, Cases, event, values_of

_TOKEN = "0123456789abcdef"
_IDS = ".cases a.id"


@pytest.fixture(scope="module")
def browser(program):
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a blocked resource, or a request that would leave this machine."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", troubles.append)
    page.on("console", lambda line: "Content Security Policy" in line.text and troubles.append(line.text))
    page.route(
        lambda url: not url.startswith("http://127.0.0.1:"),
        lambda route: troubles.append(route.request.url) or route.abort(),
    )
    yield page
    page.close()
    assert not troubles


@pytest.fixture(scope="module")
def invoices(model, invoice_events):
    return Cases(model).feed(invoice_events)


@pytest.fixture(scope="module")
def client(serve, invoices):
    return serve(invoices)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_team_lead_pages_filters_searches_and_exports(page, client):
    page.goto(client.url())
    expect(page.locator(_IDS)).to_have_text(client.ids()[:50])
    page.get_by_role("link", name="Next page").click()
    expect(page.locator(_IDS)).to_have_text(client.ids()[50:100])
    page.get_by_role("link", name="At risk").click()
    expect(page.locator(_IDS)).to_have_text(client.ids(view="at_risk"))
    page.get_by_label("Any attribute").select_option("department=Marketing")
    expect(page.locator(_IDS)).to_have_text(client.ids(view="at_risk", where="department=Marketing"))
    page.get_by_label("Search").fill("portal")
    page.keyboard.press("Enter")
    expect(page.locator(_IDS)).to_have_text(ids := client.ids(view="at_risk", q="marketing portal"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert (
        [line.partition(",")[0] for line in download.value.path().read_text().splitlines()[1:]] == ids != []
    )


def test_a_case_page_gives_the_deadline_range_reasons_and_events(page, client):
    page.goto(client.url())
    case = client.get(f"/api/cases/{client.ids()[0]}").json
    page.locator(_IDS).first.click()
    expect(page.locator("h1")).to_have_text(case["case_id"])
    expect(page.locator(".facts .tile", has_text="Deadline")).to_contain_text(case["deadline"][11:16])
    expect(page.locator("#range")).to_contain_text("would end between")
    expect(page.locator(".alert li")).to_have_text(
        [each for alert in case["alerts"] for each in alert["reasons"]]
    )
    expect(page.locator(".events li")).to_contain_text([each["activity"] for each in case["events"]])
    page.goto(client.url("/case", id="INV-00001"))
    expect(page.locator(".heading .badge")).to_have_text("Closed")


@pytest.mark.parametrize("width", [1280, 360])
def test_hostile_names_stay_text_and_keep_to_the_page(page, serve, model, width):
    client = serve(Cases(model).feed(event(name, name, clerk=name) for name in HOSTILE_NAMES))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(client.url(view="all", q=HOSTILE_NAMES[1], state=HOSTILE_NAMES[0]))
    expect(page.get_by_label("Search")).to_have_value(HOSTILE_NAMES[1])
    page.goto(client.url(view="all"))
    assert fits(page)
    assert page.locator("main script, main img").count() == 0
    links = dict(page.locator(_IDS).evaluate_all("links => links.map(a => [a.textContent, a.href])"))
    assert sorted(links) == sorted(map(printable, HOSTILE_NAMES))
    for name, link in links.items():
        page.goto(link)
        assert page.locator("h1").text_content() == page.locator(".events bdi").text_content() == name
        assert page.locator("main script, main img").count() == 0
        assert fits(page), name


def test_the_list_refreshes_itself_and_says_when_it_cannot(page, serve, model):
    cases = Cases(model)
    page.clock.install()
    page.goto(serve(cases).url(view="all"))
    expect(page.locator("#results")).to_contain_text("No cases here")
    cases.feed([event("NEW-1")])
    page.clock.run_for(10_000)
    expect(page.locator(_IDS)).to_have_text(["NEW-1"])
    page.route(page.url, lambda route: route.abort())
    page.clock.run_for(10_000)
    expect(page.locator("#unreachable")).to_be_visible()
    expect(page.locator(_IDS)).to_have_text(["NEW-1"])


def test_a_reader_signs_in_by_the_form_or_by_the_link(page, serve, invoices):
    client = serve(invoices, token=_TOKEN)
    page.goto(client.url("/case", id="INV-00001"))
    for token, outcome in (("wrong", "That is not the token"), (_TOKEN, "INV-00001")):
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(outcome)
    page.context.clear_cookies()
    page.goto(f"{client.url()}#token={_TOKEN}")
    expect(page.locator(_IDS)).to_have_count(50)
    assert _TOKEN not in page.url


@pytest.mark.parametrize(
    ("without", "views"),
    [
        ({"sla": None}, ["saved", "rejected", "On track", "Decided"]),
        ({"sla": None, "outcome": None}, ["Open"]),
    ],
)
def test_a_process_without_an_sla_is_shown_no_deadlines(page, serve, model, invoice_rows, without, views):
    process = amended(model.process, **without)
    plain = train(read_log(sample_log(200), process), process, "average")
    page.goto(serve(Cases(plain).feed(values_of(invoice_rows, plain))).url())
    expect(page.locator("#views a")).to_contain_text(views)
    assert "eadline" not in page.inner_text("main")
    page.locator(_IDS).first.click()
    expect(page.locator("#range")).to_be_visible()
    assert "eadline" not in page.inner_text("main")
