"""Who may use a peer's port: a script with the token, or a browser that was let in by a link."""

import hmac
import secrets
import time

from aiohttp import web

from storage.home import Home

_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")
_TICKET_SECONDS = 120
_COOKIE_SECONDS = 400 * 86_400


class Access:
    def __init__(self, home: Home, peer_id: str, host: str) -> None:
        self.key = home.secret("browser-key")
        self._bearer = f"Bearer {home.secret('api-token')}"
        self._cookie = f"spina-{peer_id[:12]}"  # Cookies ignore ports, so each peer names its own.
        self._hosts = {*_LOOPBACK, f"[{host}]" if ":" in host else host.lower()} - {"0.0.0.0", "[::]", ""}
        self._tickets: dict[str, float] = {}

    def ticket(self) -> str:
        """Works once. A browser's command line can be read by other accounts, so the key never goes on it."""
        now = time.monotonic()
        self._tickets = {ticket: expiry for ticket, expiry in self._tickets.items() if expiry > now}
        self._tickets[ticket := secrets.token_urlsafe(18)] = now + _TICKET_SECONDS
        return ticket

    def foreign(self, request: web.Request) -> str:
        """Why the request seems to be made on another site's behalf, or "" if it does not."""
        headers = request.headers
        host = headers.get("Host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host) not in self._hosts:
            return "that host name is not this peer's; use 127.0.0.1"
        if headers.get("Origin", f"http://{host}") != f"http://{host}":
            return "requests from other sites are refused"
        followed_link = headers.get("Sec-Fetch-Mode") == "navigate" and not request.path.startswith("/api/")
        if headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin") and not followed_link:
            return "requests from other sites are refused"
        return ""

    def admits(self, request: web.Request) -> bool:
        if authorization := request.headers.get("Authorization"):
            return _same(authorization, self._bearer)
        return _same(request.cookies.get(self._cookie, ""), self.key)

    def let_in(self, request: web.Request) -> web.Response | None:
        """Trades the key or ticket in a link for a cookie, and takes it out of the address bar."""
        offered = request.query.get("key", "")
        if not (_same(offered, self.key) or self._tickets.pop(offered, 0) > time.monotonic() or self.admits(request)):
            return None
        rest = request.rel_url.without_query_params("key")
        response = web.Response(status=303, headers={"Location": "/" + str(rest).lstrip("/\\")})
        response.set_cookie(self._cookie, self.key, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax")
        return response


ACCESS = web.AppKey("access", Access)


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
