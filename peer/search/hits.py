"""Turns ranked candidates into the hits that are shown."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from peer.search.request import Hit, Location
from peer.text.words import phrase_of
from protocol.search import Candidate, Description, Reason, owner_of


@dataclass
class Presenter:
    descriptions: Mapping[str, Description]
    private: Collection[str]
    drafts: Mapping[int, Sequence[Candidate]]
    owner: str
    words: str
    text_reason: Reason

    def hits(self, candidates: Sequence[Candidate]) -> list[Hit]:
        """A candidate that nobody described is gone, and is left out."""
        return [self._hit(candidate, copies) for candidate in candidates if (copies := self._copies(candidate))]

    def text_of(self, candidate: Candidate) -> str:
        return "".join(f"{copy.title}\n{copy.snippet.text}" for copy in self._copies(candidate)[:1])

    def _copies(self, candidate: Candidate) -> list[Description]:
        """A shared copy stands for the rest; of several, the one whose name was searched for, or else the first."""
        copies = [self.descriptions[id] for id in candidate.ids if id in self.descriptions]
        if len(copies) > 1:
            words = set(phrase_of(self.words))
            copies.sort(key=lambda c: (c.id in self.private, -len(words.intersection(phrase_of(c.name))), c.name, c.id))
        return copies

    def _locations(self, copies: Sequence[Description]) -> list[Location]:
        return [Location(copy.id, copy.name, copy.peer, copy.url, copy.id in self.private) for copy in copies]

    def _hit(self, candidate: Candidate, copies: Sequence[Description]) -> Hit:
        first, snippet = copies[0], copies[0].snippet
        drafts = [copy for draft in self.drafts.get(candidate.digest, ()) for copy in self._copies(draft)]
        return Hit(
            id=first.id,
            name=first.name,
            title=first.title or first.name.rpartition("/")[2],
            peer=first.peer,
            locations=self._locations(copies),
            score=candidate.score,
            snippet=snippet.text,
            highlights=snippet.highlights,
            why=[self.text_reason, *candidate.why],
            page=snippet.page,
            passage=snippet.passage,
            type=first.type,
            author=first.author,
            date=first.date,
            size=first.size,
            url=first.url,
            own=owner_of(first.id) == self.owner,
            private=first.id in self.private,
            drafts=self._locations(drafts) if drafts else [],
        )
