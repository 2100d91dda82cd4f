"""The calls to one index of a cluster, through the official client. Each blocks, so none is made on the event loop."""

import logging
import random
import threading
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from protocol.errors import SpinaError, Unreachable
from storage.opensearch.mapping import definition
from storage.opensearch.setting import Setting

try:
    import opensearchpy
except ImportError:
    raise SpinaError("OpenSearch needs the extra `opensearch`; in a clone, run pipx install -f '.[all]'") from None

SEARCH_SECONDS = 5.0
THREADS = 8
_WRITE_SECONDS = 60.0
_FIRST_PAUSE = 0.05
_SEARCH_TRIES, _WRITE_TRIES = 4, 8
_PASSING = (429, 502, 503, 504)

# The client logs each failure with a traceback, and at lower levels each query.
logging.getLogger("opensearch").setLevel(logging.CRITICAL)


class Missing(Unreachable):
    """The cluster answers, but has no such index."""


class Cluster:
    def __init__(self, setting: Setting, member: str) -> None:
        self.name = f"OpenSearch at {', '.join(setting.urls)}"
        self.index = setting.index_of(member)
        self._shards = setting.shards
        self._closed = threading.Event()
        # The client would encode these as Latin-1, and a cluster reads them as UTF-8.
        login = b64encode(f"{setting.user}:{setting.password}".encode()).decode()
        self._client = opensearchpy.OpenSearch(
            setting.urls,
            headers={"Authorization": f"Basic {login}"} if setting.user else None,
            ca_certs=setting.ca_file or None,
            client_cert=setting.cert_file or None,
            client_key=setting.key_file or None,
            max_retries=len(setting.urls),  # Every node is tried, and every request can safely be made twice.
            retry_on_status=(),
            pool_maxsize=THREADS + 1,
        )

    def version(self) -> str:
        info = self._call(lambda: self._client.info(request_timeout=SEARCH_SECONDS), _SEARCH_TRIES)
        if not isinstance(info, dict) or "number" not in info.get("version", ()):
            raise Unreachable(f"{self.name} answers, but not as OpenSearch does; check the URL")
        return str(info["version"]["number"])

    def search(self, body: dict[str, Any], seconds: float = SEARCH_SECONDS) -> dict[str, Any]:
        """Fails unless every shard has answered in full."""
        options = {"allow_partial_search_results": False, "request_timeout": seconds}
        reply = self._call(lambda: self._client.search(index=self.index, body=body, **options), _SEARCH_TRIES)
        if not isinstance(reply, dict) or "hits" not in reply:
            raise Unreachable(f"{self.name} answers, but not as OpenSearch does; check the URL")
        if reply["timed_out"] or reply["_shards"]["successful"] < reply["_shards"]["total"]:
            raise Unreachable(f"{self.name} searched only part of {self.index}; check the cluster's health")
        return reply

    def write(self, actions: Sequence[bytes]) -> None:
        """A bulk request succeeds item by item. Those that the cluster had no room for are sent again."""

        def send() -> Any:
            only = "errors,items.*.status,items.*.error"
            body = b"".join(actions)
            return self._client.bulk(body=body, index=self.index, filter_path=only, request_timeout=_WRITE_SECONDS)

        for _ in self._tries(_WRITE_TRIES):
            results = [result for item in self._call(send, _WRITE_TRIES)["items"] for result in item.values()]
            failed = [(action, result) for action, result in zip(actions, results, strict=True) if "error" in result]
            if not failed:
                return
            actions = [action for action, _ in failed]
            worst = min((result for _, result in failed), key=lambda result: result["status"] in _PASSING)
            if worst["status"] not in _PASSING:
                break
        raise Unreachable(f"{self.name} refused {len(actions):,} of the documents ({_cause(worst)}); see its log")

    def refresh(self) -> None:
        """Makes what was written searchable, on every copy of every shard."""
        reply = self._call(lambda: self._client.indices.refresh(index=self.index, request_timeout=_WRITE_SECONDS))
        if reply["_shards"]["failed"]:
            raise Unreachable(f"{self.name} refreshed only part of {self.index}; check the cluster's health")

    def create(self) -> None:
        body = definition(self._shards)
        options = {"request_timeout": _WRITE_SECONDS}
        self._call(lambda: self._client.indices.create(index=self.index, body=body, **options))

    def drop(self) -> None:
        options = {"ignore_unavailable": True, "request_timeout": _WRITE_SECONDS}
        self._call(lambda: self._client.indices.delete(index=self.index, **options))

    def close(self) -> None:
        self._closed.set()

    def _tries(self, most: int) -> Iterator[int]:
        """Exponential back-off, with jitter."""
        for turn in range(most):
            if self._closed.wait(_FIRST_PAUSE * 2**turn * random.uniform(0.5, 1) if turn else 0):
                raise Unreachable("the peer is stopping")
            yield turn

    def _call(self, request: Callable[[], Any], tries: int = _WRITE_TRIES) -> Any:
        for turn in self._tries(tries):
            try:
                return request()
            except opensearchpy.OpenSearchException as error:
                if getattr(error, "status_code", None) not in _PASSING or turn == tries - 1:
                    raise self._explained(error) from None
        raise AssertionError

    def _explained(self, error: Exception) -> Unreachable:
        match error:
            case opensearchpy.SSLError():
                why = f"failed TLS ({error.error[:200]}); check the host name, --ca-file and --cert-file"
            case opensearchpy.ConnectionTimeout():
                why = "did not answer in time; check the cluster's load"
            case opensearchpy.ConnectionError():
                why = "cannot be reached; check that it is running"
            case opensearchpy.AuthenticationException():
                why = "refused the user name or password; set them again with `spina opensearch`"
            case opensearchpy.NotFoundError(error="index_not_found_exception"):
                return Missing(f"{self.name} has no index {self.index}")
            case opensearchpy.AuthorizationException():
                why = f"forbids it ({_cause(error.info)}); give the user every right on the index {self.index}"
            case opensearchpy.TransportError():
                why = f"answered {error.status_code} ({_cause(error.info)}); see its log"
            case _:
                why = "answers, but not as OpenSearch does; check the URL"
        return Unreachable(f"{self.name} {why}")


def _cause(reply: object) -> str:
    error = reply.get("error") if isinstance(reply, dict) else None
    if not isinstance(error, dict):
        return "no reason given"
    error = (error.get("root_cause") or [error])[0]
    return " ".join(f"{error.get('type')}: {error.get('reason')}".split())[:300]
