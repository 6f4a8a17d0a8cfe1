"""Who is shown case data."""

import pytest

from stream_app.errors import InputError
from stream_app.web.access import Access
from tests.operator.cases import Cases, event

_TOKEN = "0123456789abcdef"
_PATHS = ["/", "/case?id=SECRET-1", "/cases.csv", "/api/cases", "/api/cases/SECRET-1"]


@pytest.fixture(scope="module")
def cases(model):
    return Cases(model).feed([event("SECRET-1")])


def statuses(client, headers=()):
    answers = [client.get(path, headers) for path in _PATHS]
    assert [b"SECRET-1" in answer.body for answer in answers] == [answer.status == 200 for answer in answers]
    return {answer.status for answer in answers}


def test_loopback_needs_no_token(serve, cases):
    client = serve(cases)
    assert statuses(client) == statuses(client, {"Host": "localhost:6066"}) == {200}


@pytest.mark.parametrize("headers", [{"Host": "cases.example"}, {"X-Forwarded-For": "192.0.2.1"}])
def test_another_name_or_a_proxy_does_not_count_as_loopback(serve, cases, headers):
    assert statuses(serve(cases), headers) == {403}


def test_beyond_loopback_nothing_is_offered_without_a_token(serve, cases):
    client = serve(cases, host="0.0.0.0")
    assert statuses(client) == statuses(client, {"Authorization": "Bearer "}) == {403}
    assert client.post("/", token="").status == 403


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_a_token_is_required_wherever_it_is_set(serve, cases, host):
    client = serve(cases, host=host, token=_TOKEN)
    assert statuses(client) == statuses(client, {"Authorization": f"Bearer {_TOKEN[:-1]}é"}) == {401}
    assert statuses(client, {"Authorization": f"Bearer {_TOKEN}"}) == {200}


def test_a_sign_in_holds_at_every_worker_with_that_token(serve, cases):
    first, second, other = (serve(cases, token=token) for token in (_TOKEN, _TOKEN, _TOKEN[::-1]))
    assert "Set-Cookie" not in first.post("/", token="wrong").headers
    cookie = first.post("/", token=_TOKEN).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert _TOKEN not in cookie
    headers = {"Cookie": cookie.partition(";")[0]}
    assert (statuses(second, headers), statuses(other, headers)) == ({200}, {401})


@pytest.mark.parametrize("token", ["secret", " " * 16])
def test_a_short_token_is_refused(token):
    with pytest.raises(InputError, match="at least 16 characters"):
        Access("0.0.0.0", token)
