"""Who may see case data: anyone on this machine's loopback, or else whoever has the token."""

import hmac
from dataclasses import dataclass, field
from ipaddress import ip_address

from aiohttp import web

from stream_app.errors import InputError

TOKEN_VARIABLE = "CASECAST_HTTP_TOKEN"
_SHORTEST_TOKEN = 16
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")


@dataclass(frozen=True)
class Access:
    host: str
    """The address that the server binds."""
    token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.token is not None and (length := len(self.token.strip())) < _SHORTEST_TOKEN:
            found = f"found {length}; `openssl rand -hex 16` makes one"
            raise InputError(f"{TOKEN_VARIABLE}: expected at least {_SHORTEST_TOKEN} characters, {found}")

    @property
    def is_offered(self) -> bool:
        return self.token is not None or _is_loopback(self.host)

    def allows(self, request: web.Request) -> bool:
        if self.token is None:
            return self.is_offered and _is_local(request)
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.accepts(bearer)
        return _same(request.cookies.get(self._cookie, ""), self._derived("session"))

    def accepts(self, token: str) -> bool:
        return self.token is not None and _same(token.strip(), self.token.strip())

    def remember(self, request: web.Request, response: web.StreamResponse) -> None:
        """Sign a browser in until it closes. Every worker with the same token honours the cookie."""
        secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(
            self._cookie, self._derived("session"), httponly=True, samesite="Lax", secure=secure
        )

    @property
    def _cookie(self) -> str:
        # Browsers share cookies among a host's ports, and so among the worklists of several processes.
        return f"casecast-{self._derived('name')[:4]}"

    def _derived(self, purpose: str) -> str:
        return hmac.digest(_encoded(self.token or ""), purpose.encode(), "sha256").hex()


def _is_local(request: web.Request) -> bool:
    """A web page can point its own name at 127.0.0.1, and a proxy can bring anyone there. Both show."""
    host = request.headers.get("Host", "")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return _is_loopback(name) and not any(header in request.headers for header in _PROXY_HEADERS)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(_encoded(given), _encoded(expected))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
