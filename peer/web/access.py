"""Who may use a peer's port: a script with the token, a browser that was let in by a link, or the extension.

A browser sends a cookie to every port of a host, so also to a server that another account runs on this workstation.
The cookie therefore opens only pages, which hold no data. Data needs the pass, which only this port's pages can read.
While the peer is down those may be another account's, so a pass works only for the account that it was given to.
"""

import hmac
import secrets
import time

from aiohttp import web

from peer.extension import TOKEN
from peer.web.accounts import account_of
from storage.home import Home

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_PUBLIC = ("/static/", "/opensearch.xml")
_FOR_EXTENSION = "/api/extension/"
_EXTENSIONS = ("chrome-extension://", "moz-extension://")
_TICKET_SECONDS = 120
_COOKIE_SECONDS = 400 * 86_400
_ENTRY = ""


class Access:
    def __init__(self, home: Home, peer_id: str, host: str) -> None:
        self.key = home.secret("browser-key")
        self._token = home.secret("api-token")
        self._extension = home.secret(TOKEN)
        self._cookie = f"spina-{peer_id[:12]}", signed(self.key, "cookie")
        self._hosts = {*_LOOPBACK, f"[{host}]" if ":" in host else host.lower()} - {"0.0.0.0", "[::]", ""}
        self._tickets: dict[tuple[str, str], float] = {}

    def ticket(self, path: str = _ENTRY) -> str:
        """Works once: to let a browser in, or to get one `path` where no header can be sent, as in a download.

        A browser's command line can be read by other accounts, so the key never goes on it.
        """
        now = time.monotonic()
        self._tickets = {ticket: expiry for ticket, expiry in self._tickets.items() if expiry > now}
        self._tickets[path, (ticket := secrets.token_urlsafe(18))] = now + _TICKET_SECONDS
        return ticket

    def foreign(self, request: web.Request) -> str:
        """Why the request seems to be made on another site's behalf, or "" if it does not."""
        headers = request.headers
        host = headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host) not in self._hosts:
            return "that host name is not this peer's; use 127.0.0.1"
        origin = headers.get("Origin", f"http://{host}")
        if origin.startswith(_EXTENSIONS) and request.path.startswith(_FOR_EXTENSION):
            return ""
        followed_link = headers.get("Sec-Fetch-Mode") == "navigate" and not request.path.startswith("/api/")
        from_here = headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        return (
            ""
            if origin == f"http://{host}" and (from_here or followed_link)
            else "requests from other sites are refused"
        )

    def admits(self, request: web.Request, *, page: bool) -> bool:
        """`page` says that what is asked for is one of the app's empty pages."""
        if request.path.startswith(_PUBLIC) or request.path == f"{_FOR_EXTENSION}proof":
            return True
        if authorization := request.headers.get("Authorization"):
            if request.path.startswith(_FOR_EXTENSION):
                return _same(authorization, f"Bearer {self._extension}")
            return _same(authorization, f"Bearer {self._token}") or _same(
                authorization, f"Bearer {self._pass(request)}"
            )
        if page:
            return _same(request.cookies.get(self._cookie[0], ""), self._cookie[1])
        return request.method == "GET" and self._redeem(request.path, request.query.get("ticket", ""))

    def let_in(self, request: web.Request) -> web.Response | None:
        """Trades the key or ticket in a link for the cookie and the pass, and takes it out of the address bar."""
        offered = request.query.get("key", "")
        rest = "/" + str(request.rel_url.without_query_params("key")).lstrip("/\\")
        if _same(offered, self.key) or self._redeem(_ENTRY, offered):
            response = web.Response(status=303, headers={"Location": f"{rest}#pass={self._pass(request)}"})
            response.set_cookie(*self._cookie, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax")
            return response
        return web.Response(status=303, headers={"Location": rest}) if self.admits(request, page=True) else None

    def proof(self, challenge: str, address: str) -> str:
        """Shows the extension that this peer answers at the address, and not another account's server."""
        return signed(self._extension, f"{address} {challenge}")

    def _pass(self, request: web.Request) -> str:
        return signed(self.key, f"pass {account_of(request)}")

    def _redeem(self, path: str, ticket: str) -> bool:
        return self._tickets.pop((path, ticket), 0) > time.monotonic()


ACCESS = web.AppKey("access", Access)


def signed(secret: str, text: str) -> str:
    return hmac.new(secret.encode(), text.encode(errors="replace"), "sha256").hexdigest()


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
