"""All that the portal answers: a search, an item, and an item's file. It writes nothing and asks no other node."""

from typing import Annotated, Literal

import msgspec
from aiohttp import web

from peer.daemon import Peer
from peer.library import done
from peer.portal.catalogue import OWNER, Catalogues
from peer.portal.rendering import link, render
from peer.search import spelling
from peer.search.reading import Reader
from peer.text.query import parse
from peer.text.words import phrase_of
from peer.web.downloads import download
from peer.web.exchange import parameters
from protocol.documents import ReadText
from protocol.errors import NotFound
from protocol.search import MAX_DEPTH, Describe, Query
from storage.index.shelf import SHARED

HITS = 10
PASSAGES = 20
LONGEST_QUERY = 300
_LONGEST_NAME = 4
"""A query of up to this many words may be an author's name."""

Words = Annotated[str, msgspec.Meta(max_length=LONGEST_QUERY)]


class Wish(msgspec.Struct):
    q: Words = ""
    author: Words = ""
    collection: Words = ""
    sort: Literal["", "date"] = ""
    id: Words = ""
    page: Annotated[int, msgspec.Meta(ge=1, le=50_000)] = 1


class Pages:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._catalogues = Catalogues(peer)

    def page(self, template: str, status: int = 200, **values: object) -> web.Response:
        return render(template, status, site=self._peer.settings.portal.title, longest=LONGEST_QUERY, **values)

    async def search(self, request: web.Request) -> web.Response:
        wish = parameters(request, Wish)
        if not (wish.q.strip() or wish.author.strip() or wish.collection):
            return self.page("home.html", wish=wish, collections=(await self._catalogues.of()).sizes)
        query = self._query(wish)
        meaningless = wish.q.strip() and not (query.scored or query.required)
        ids = [] if meaningless else await self._matches(query, wish.collection)
        if (by_author := await self._names_an_author(wish)) and not ids:
            raise web.HTTPSeeOther(link("", author=wish.q, collection=wish.collection, sort=wish.sort))
        first = (wish.page - 1) * HITS
        shown = ids[first : first + HITS]
        catalogue = await self._catalogues.of(wish.collection)
        described = {item.id: item for item in await done(catalogue.describe(Describe(shown, query)))}
        return self.page(
            "results.html",
            wish=wish,
            collections=catalogue.sizes,
            items=[described[id] for id in shown if id in described],
            first=first,
            total=len(ids),
            capped=len(ids) == MAX_DEPTH,
            more=first + HITS < len(ids),
            by_author=by_author,
            meant=await self._meant(wish, query),
        )

    async def item(self, request: web.Request) -> web.Response:
        wish, catalogue = parameters(request, Wish), await self._catalogues.of()
        id, query = f"{OWNER}-{wish.id}", self._query(wish)
        item = await Reader(catalogue, None).describe(id, query)
        text = await catalogue.read_text(ReadText(id, (wish.page - 1) * PASSAGES, PASSAGES, query))
        if wish.page > 1 and not text.passages:
            raise NotFound("the item has no such page")
        return self.page(
            "item.html",
            wish=wish,
            collections=catalogue.sizes,
            item=item,
            collection=catalogue.collection_of(catalogue.document(id)),
            passages=text.passages,
            more=wish.page * PASSAGES < text.total,
            best_page=item.snippet.passage // PASSAGES + 1,
        )

    async def file(self, request: web.Request) -> web.StreamResponse:
        reader = Reader(await self._catalogues.of(), None)
        return await download(request, reader, f"{OWNER}-{parameters(request, Wish).id}")

    def _query(self, wish: Wish) -> Query:
        query = parse(wish.q, self._peer.languages, newest_first=wish.sort == "date")
        name = " ".join(wish.author.translate(dict.fromkeys(map(ord, '"“”„«»'), " ")).split())
        query.required = query.required + (parse(f'author:"{name}"', self._peer.languages).required if name else [])
        return query

    async def _matches(self, query: Query, collection: str) -> list[str]:
        catalogue = await self._catalogues.of(collection)
        return await catalogue.index.read_aside(catalogue.matches, query)

    async def _names_an_author(self, wish: Wish) -> bool:
        """Authors are not part of the text, so a short query is also tried as a name, in whole words."""
        if wish.author or wish.page > 1 or not 0 < len(words := phrase_of(wish.q)) <= _LONGEST_NAME:
            return False
        if not (await self._catalogues.of(wish.collection)).may_be_a_name(wish.q):
            return False
        ids = await self._matches(self._query(Wish(author=wish.q)), wish.collection)
        documents = (await self._catalogues.of(wish.collection)).documents(ids[: 5 * HITS])
        return any(set(words) <= set(phrase_of(document.author[:1000])) for document in documents)

    async def _meant(self, wish: Wish, query: Query) -> str:
        catalogue = await self._catalogues.of(wish.collection)
        frequencies = catalogue.index.shelf(SHARED).statistics(query).frequencies
        by_term = dict(zip((term for term, _ in query.terms), frequencies, strict=True))
        return await spelling.corrected(wish.q, by_term, catalogue.index, self._peer.languages)
