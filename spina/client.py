"""A typed client for a running peer. Its failures are those of `protocol.errors`."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import BinaryIO, Literal, Self, TypeVar
from urllib.parse import quote

import msgspec

from peer.search.request import SearchReply
from protocol.documents import Text
from protocol.errors import BadInput, Unreachable
from protocol.search import Description
from spina.connection import Connection
from storage.home import Home
from storage.visits import Reading

__all__ = ["Client", "Reading"]

Reply = TypeVar("Reply")


class _Recorded(msgspec.Struct):
    recorded: bool


class Client:
    """Finds the peer through its `home` (by default $SPINA_HOME, or the user's), or else by `url` and `token`.

    Threads may share one client, and take turns on its connection.
    """

    def __init__(
        self, home: Path | str | None = None, *, url: str = "", token: str = "", timeout: float | None = 60
    ) -> None:
        if bool(url) != bool(token) or (url and (home or not url.startswith("http://"))):
            raise BadInput("give either a home, or an http:// url with the contents of that peer's api-token")
        if not url:
            url, token = Connection.to(Home(home)).url, Home(home).secret("api-token")
        self._connection = Connection(url, token.strip(), timeout)
        self._turn = threading.Lock()

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        rank: str = "default",
        scope: Literal["network", "local"] | None = None,
        sort: Literal["relevance", "date"] = "relevance",
        task: str = "",
        like: Sequence[str] = (),
        unlike: Sequence[str] = (),
        diverse: bool = False,
    ) -> SearchReply:
        """Records nothing. `network.complete` in the reply says whether every shared document was in reach."""
        options = {"limit": limit, "offset": offset, "rank": rank, "scope": scope, "sort": sort, "task": task}
        marked = {"like": like, "unlike": unlike, "diverse": "default" if diverse else None}
        return self._call(SearchReply, "/api/search", {"q": query, **options, **marked})

    def document(self, id: str, query: str = "") -> Description:
        """Its details, with the snippet that best matches the query."""
        return self._call(Description, _path(id), {"q": query})

    def text(self, id: str) -> str:
        """All of its indexed text, with a form feed between pages."""
        pieces, page = list[str](), 0
        while passages := self._call(Text, f"{_path(id)}/text", {"first": len(pieces)}).passages:
            for passage in passages:
                pieces.append("\f" * (passage.page - page) + passage.text)
                page = passage.page
        return "".join(pieces)

    def raw(self, id: str) -> bytes:
        """The file as its owner has it."""
        with self._response(f"{_path(id)}/raw", {}) as response:
            return response.read()

    def download(self, id: str, file: BinaryIO) -> None:
        """As `raw`, without holding the whole file in memory."""
        with self._response(f"{_path(id)}/raw", {}) as response:
            shutil.copyfileobj(response, file)

    def feedback(
        self,
        query: str,
        shown: Sequence[str],
        visits: Sequence[Reading] = (),
        *,
        scope: str = "local",
        task: str | None = None,
        report_id: str | None = None,
    ) -> bool:
        """Reports the ids that were `shown`, in order, and what was read. A resend with one `report_id` counts once.

        Pass the search reply's `scope`: only network searches can be contributed. False means that history is paused.
        """
        report = {"query": query, "shown": shown, "visits": visits, "scope": scope, "task": task}
        body = msgspec.to_builtins(report | {"report_id": report_id})
        return self._call(_Recorded, "/api/feedback", {}, body).recorded

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, kind: type[Reply], path: str, parameters: dict[str, object], body: object = None) -> Reply:
        with self._response(path, parameters, body) as response:
            return msgspec.json.decode(response.read(), type=kind)

    @contextmanager
    def _response(self, path: str, parameters: dict[str, object], body: object = None) -> Iterator[HTTPResponse]:
        with self._turn:
            response = self._connection.open("POST" if body else "GET", path, parameters, body)
            try:
                yield response
                if response.length:
                    raise ConnectionError
            except (HTTPException, ConnectionError, TimeoutError):
                self.close()
                raise Unreachable("the peer's reply was cut short; try again") from None
            finally:
                if not response.isclosed():
                    self.close()


def _path(id: str) -> str:
    return f"/api/documents/{quote(id, safe='')}"
