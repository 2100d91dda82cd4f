"""Who may add to the group's features, and about what."""

from collections.abc import Awaitable, Callable
from functools import lru_cache, partial

import numpy as np

from protocol.behaviour import Contribute, Receipt, Resume, Standing
from protocol.certificates import Identity
from protocol.errors import Refused
from protocol.link import Handlers
from protocol.search import owner_of
from protocol.tags import decode_key
from ultrapeer.directory import Directory
from ultrapeer.records import Records
from ultrapeer.roster import later_than


class Contributions:
    def __init__(self, records: Records, directory: Directory, replicate: Callable[[], Awaitable[None]]) -> None:
        self._roster = records.roster
        self._features = records.features
        self._directory = directory
        self._replicate = replicate

    def handlers(self, identity: Identity) -> Handlers:
        return {Resume: lambda _: self._resume(identity), Contribute: partial(self._contribute, identity)}

    async def _resume(self, identity: Identity) -> Standing:
        await self._speak_for_person(identity.id)
        return self._features.resume(identity.id)

    async def _contribute(self, identity: Identity, batch: Contribute) -> Receipt:
        await self._speak_for_person(identity.id)
        view = self._directory.view
        shared = lru_cache(None)(lambda term: len(view.holdings.look_up(np.array([term], np.int64)).holders) > 0)

        def held(term: int, document: str) -> bool:
            return shared(term) or owner_of(document) not in view.by_owner

        # A script's feedback may name anything as a result, such as a file's path.
        batch.votes = [vote for vote in batch.votes if owner_of(vote.document) in self._roster.members]
        receipt = await self._features.contribute(batch, identity.id, decode_key(identity.enrolment.tag_key), held)
        await self._replicate()
        return receipt

    async def _speak_for_person(self, member: str) -> None:
        """The first of a person's devices to contribute is the only one that may, so that a person counts once."""
        if not (person := self._roster.members[member].person.casefold()):
            return
        if not self._roster.members[member].contributes_since:
            await self._roster.update(member, contributes_since=later_than(0))
        devices = [device for device in self._roster.current() if device.person.casefold() == person]
        first = min((d for d in devices if d.contributes_since), key=lambda device: device.contributes_since)
        if first.id != member:
            raise Refused(f"{first.name} already contributes for {first.person}; turn it off here with --no-contribute")
