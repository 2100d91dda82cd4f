"""The ranking pipeline on the asker's peer: gather, re-rank, regroup, describe."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from peer.behaviour.feedback import Searched
from peer.behaviour.history import Need
from peer.behaviour.ranking import by_worth
from peer.ranking.diversity import DEFAULT, diversify
from peer.ranking.drafts import fold_drafts
from peer.ranking.stalls import stalls
from peer.search import spelling
from peer.search.gathering import Gathering
from peer.search.hits import Presenter
from peer.search.recent import Recent, Remembered
from peer.search.request import Network, SearchReply, SearchRequest, StallView
from peer.sources.expansion import suggest_words
from peer.sources.situation import Situation
from peer.sources.stages import MODES, content_stages
from peer.text.analyser import analysis_name
from peer.text.query import parse
from protocol.errors import BadInput
from protocol.search import MAX_DEPTH, RERANK_DEPTH, Candidate, Query, Reason, Search, Stage, Statistics

if TYPE_CHECKING:
    from peer.daemon import Peer

_BY_TEXT = Reason("text", 0.0, "It matches your words")
_BY_DATE = Reason("date", 0.0, "It matches, and the newest come first")
_STALL_HITS = 3


class Searcher:
    def __init__(self, peer: "Peer") -> None:
        self._peer = peer
        self.recent = Recent()

    def parse(self, text: str, *, newest_first: bool = False) -> Query:
        return parse(text, self._peer.languages, newest_first=newest_first)

    def searched(self, text: str, ids: Sequence[str]) -> Searched:
        """What is still known of the search that some feedback is about."""
        query, recent = self.parse(text), self.recent
        return Searched(query, recent.candidates(ids), recent.descriptions(ids), recent.statistics(text))

    async def complete(self, text: str) -> list[str]:
        return await self._peer.index.read_aside(spelling.complete, text, list(self._peer.index.shelves.values()))

    async def search(self, request: SearchRequest) -> SearchReply:
        peer, query = self._peer, self.parse(request.q, newest_first=request.sort == "date")
        if not query.scored and not query.required:
            return SearchReply([], Network(), hint="Type a word to look for, or a filter such as type:pdf.")
        everywhere = (request.scope or peer.settings.scope) == "network" and peer.credentials.enrolled and query.scored
        search, gathering = self._search_for(request, query), Gathering(peer.library, peer.uplink)
        summarised = not everywhere or peer.summarised
        candidates = await gathering.candidates(search, everywhere=everywhere)
        if not peer.indexer.ready:
            gathering.falls_short("This computer is still indexing.")
        elif gathering.shared and not summarised:
            gathering.falls_short("The network has not yet heard what this computer shares.")

        best, rest, situation = candidates[:RERANK_DEPTH], candidates[RERANK_DEPTH:], None
        if request.rank != "text" and not query.newest_first:
            situation = await self._situation(request, query, gathering.statistics, best)
            for stage in self._stages(request, situation):
                best = stage(best)
        best, drafts = fold_drafts(best) if request.regroups else (best, {})
        if request.diverse and not (request.stalls or request.stall):
            best = self._diversity(request, query)(best)

        end = request.offset + request.limit
        shown = best if request.stalls or request.stall else (best + rest)[request.offset : end]
        folded = [draft for candidate in shown for draft in drafts.get(candidate.digest, ())]
        descriptions = await gathering.descriptions(shown + folded, query)
        reason = _BY_DATE if query.newest_first else _BY_TEXT
        presenter = Presenter(descriptions, gathering.private, drafts, peer.credentials.id, request.q, reason)
        reply = SearchReply([], gathering.network, "network" if gathering.shared else "local")
        if request.stalls or request.stall:
            best, rest = await self._stalls(request, best, presenter, reply), []
            shown = best[request.offset : end]
        reply.hits = presenter.hits(shown)
        reply.more = end < MAX_DEPTH and (len(best + rest) > end or len(candidates) == search.depth <= end)
        self.recent.add(Remembered(request.q, gathering.shared, shown + folded, descriptions))

        if situation and (situation.reads or situation.liked):
            texts = {candidate.ids[0]: presenter.text_of(candidate) for candidate in shown}
            reply.related = suggest_words(situation, best, texts, peer.languages[0])
        await self._advise(request, query, gathering, reply)
        return reply

    def _search_for(self, request: SearchRequest, query: Query) -> Search:
        peer, end = self._peer, request.offset + request.limit
        search = Search(query, end, budget=request.budget, analysis=analysis_name(peer.languages))
        reranks = request.rank != "text" and not query.newest_first
        if reranks or request.regroups:
            # Always the same best hits are rearranged, so that pages fit together.
            spare = RERANK_DEPTH if request.regroups else 1
            search.depth = min(max(RERANK_DEPTH, end + spare if end > RERANK_DEPTH / 2 else 0), MAX_DEPTH)
            search.vectors = True
        if reranks and request.rank in ("pg", "gg", "default"):
            search.taste = peer.behaviour.taste(request.rank, request.task, peer.policy)  # type: ignore[arg-type]
        if reranks and peer.meaning and request.rank in MODES:
            search.embeddings = peer.meaning.model
        return search

    async def _situation(
        self, request: SearchRequest, query: Query, statistics: Statistics, candidates: list[Candidate]
    ) -> Situation:
        peer, marked = self._peer, request.like + request.unlike
        known = self.recent.candidates(marked)
        known |= {id: candidate for candidate in candidates for id in candidate.ids if id in marked} if marked else {}
        return Situation(
            query,
            statistics,
            peer.behaviour.history.read_for(Need(query, request.task, statistics)),
            [known[id] for id in request.like if id in known],
            [known[id] for id in request.unlike if id in known],
            peer.map.term_weights(),
            await peer.meaning.embed(request.q) if peer.meaning and request.rank in MODES else b"",
        )

    def _stages(self, request: SearchRequest, situation: Situation) -> list[Stage]:
        stages = content_stages(request.rank, situation)
        if request.rank in ("pp", "default"):
            alone = request.rank == "pp"
            stages.append(self._peer.behaviour.stage(situation.query, request.task, situation.statistics, alone=alone))
        return [*stages, by_worth]

    def _diversity(self, request: SearchRequest, query: Query) -> Stage:
        """It moves past what was read in this task, and past what the caller says has been `seen`."""
        reads = self._peer.behaviour.history.read_for(Need(query, request.task))
        vectors = [read.visit.vector for read in reversed(reads)]
        vectors += [candidate.vector for candidate in self.recent.candidates(request.seen).values()]
        return diversify(DEFAULT if request.diverse in ("1", "true", "default") else request.diverse, vectors)

    async def _stalls(
        self, request: SearchRequest, candidates: list[Candidate], presenter: Presenter, reply: SearchReply
    ) -> list[Candidate]:
        """Puts the stalls in the reply, and returns the candidates of the one that was chosen, or else all."""
        candidates = [candidate for candidate in candidates if presenter.hits([candidate])]
        texts = [presenter.text_of(candidate) for candidate in candidates]
        found = await asyncio.to_thread(stalls, candidates, texts, request.q, self._peer.languages[0])
        members = {stall.label: [candidates[member] for member in stall.members] for stall in found}
        for stall in found:
            (exemplar,) = presenter.hits([candidates[stall.exemplar]])
            hits = presenter.hits(members[stall.label][:_STALL_HITS])
            reply.stalls.append(StallView(stall.label, stall.other, len(stall.members), exemplar, hits))
        if request.stall and request.stall not in members:
            raise BadInput(f"these results have no stall called {request.stall[:80]!r}; choose one of those listed")
        return members.get(request.stall, candidates)

    async def _advise(self, request: SearchRequest, query: Query, gathering: Gathering, reply: SearchReply) -> None:
        peer, frequencies = self._peer, gathering.statistics.frequencies
        if not all(frequencies) and peer.index.shelves:
            by_term = {term: frequency for (term, _), frequency in zip(query.terms, frequencies, strict=True)}
            reply.did_you_mean = await spelling.corrected(request.q, by_term, peer.index, peer.languages)
        if not query.scored:
            reply.hint = "Filters alone list your own documents. Add a word to search the network too."
        elif not gathering.statistics.documents and reply.network.complete:
            reply.hint = "Nothing is indexed yet. Add a folder first."
