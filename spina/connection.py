"""Calls the HTTP API of the node that runs on a home. It uses only the standard library, to start quickly."""

import json
from collections.abc import Mapping
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any
from urllib.parse import urlencode, urlsplit

from protocol.errors import BadInput, NotFound, Refused, SpinaError, Unreachable
from storage.home import Home

_ERRORS = {400: BadInput, 404: NotFound, 401: Refused, 403: Refused, 409: Refused, 429: Refused, 503: Unreachable}


class Connection:
    def __init__(self, url: str, token: str, timeout: float | None = 600) -> None:
        self.url = url
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._http = HTTPConnection(urlsplit(url).netloc, timeout=timeout)

    @classmethod
    def to(cls, home: Home | None = None, *, admin: bool = False, any_role: bool = False) -> "Connection":
        """To the peer on a home, or with `admin` to its ultra-peer or standby."""
        home = home or Home()
        daemon, wanted = home.read_json("daemon.json") or {}, "ultrapeer" if admin else "peer"
        url = daemon.get("admin" if admin else "url")
        if not url or (url == daemon.get("admin") and not (admin or any_role)):
            raise Unreachable(f"no {wanted} is running on {home.path}; start `spina {wanted}`, or give its --home")
        return cls(url, home.secret("api-token"))

    def get(self, path: str, **parameters: object) -> Any:
        return json.loads(self.open("GET", path, parameters).read())

    def post(self, path: str, body: object = None) -> Any:
        return json.loads(self.open("POST", path, {}, body or {}).read())

    def open(self, method: str, path: str, parameters: Mapping[str, object], body: object = None) -> HTTPResponse:
        """The response must be read to its end before the next call."""
        query = urlencode({k: v for k, v in parameters.items() if v is not None}, doseq=True, errors="replace")
        data = None if body is None else json.dumps(body).encode()
        try:
            response = self._send(method, f"{path}?{query}" if query else path, data)
        except (OSError, HTTPException) as error:
            self._http.close()
            raise Unreachable(f"nothing answers at {self.url} ({error}); start the node again") from None
        if response.status >= 400:
            text = response.read().decode(errors="replace")
            message = (
                json.loads(text)["error"] if text.startswith('{"error"') else f"HTTP {response.status}: {text[:80]}"
            )
            raise _ERRORS.get(response.status, SpinaError)(message)
        return response

    def _send(self, method: str, target: str, data: bytes | None) -> HTTPResponse:
        if self._http.sock:
            import select

            # A kept connection that has something to read was closed by the server while idle.
            if select.select([self._http.sock], [], [], 0)[0]:
                self._http.close()
        self._http.request(method, target, data, self._headers)
        return self._http.getresponse()

    def close(self) -> None:
        self._http.close()
