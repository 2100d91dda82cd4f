"""Which sources each ranking mode draws on. A new source is added here."""

from collections.abc import Sequence

from geometry.behaviour.places import MAX_LIFT
from peer.sources.combining import Joint, fuse
from peer.sources.content import Content, Disliked, Liked, Task
from peer.sources.context import Context
from peer.sources.engagement import Engagement
from peer.sources.meaning import Semantics
from peer.sources.situation import Situation, certain
from peer.sources.source import Source
from protocol.errors import BadInput
from protocol.search import Candidate, Reason, Stage

MODES = ("default", "semantic", "joint")


def content_stages(mode: str, situation: Situation) -> list[Stage]:
    """The stages between the text order and behaviour. Modes that are not in MODES take explicit feedback only."""
    if mode == "text" or situation.query.newest_first:
        return []
    if mode == "semantic" and not situation.meaning:
        raise BadInput("meaning is off or still loading; start the peer with --meaning, and see `spina status`")
    content = Content(situation.term_weights)
    meaning: list[Source] = [Semantics(situation.meaning)] if situation.meaning else []
    explicit = _explicit(situation)
    if mode == "default":
        # Meaning goes first, so that content takes its examples from a better order.
        rounds = [meaning, [content, *_task(situation), *_context(situation), *explicit]]
    elif mode == "semantic":
        rounds = [meaning, [content, *explicit]]
    elif mode == "joint":
        others = [*meaning, *_context(situation), *([Engagement(situation.reads)] if situation.reads else [])]
        rounds = [[*others, *_task(situation), *explicit], [Joint([content, *others])]]
    else:
        rounds = [explicit]
    exact_matches = 0 if explicit else situation.exact_matches()
    stages = [fuse(sources, exact_matches) for sources in rounds if sources]
    return [*stages, _turn_down(situation.disliked)] if situation.disliked else stages


def _task(situation: Situation) -> list[Source]:
    read = situation.closely_read()
    return [Task(read, situation.term_weights)] if read else []


def _context(situation: Situation) -> list[Source]:
    wanted = situation.wanted()
    return [Context(wanted)] if wanted else []


def _explicit(situation: Situation) -> list[Source]:
    marked = ((Liked, situation.liked), (Disliked, situation.disliked))
    return [source(certain(hits), situation.term_weights) for source, hits in marked if hits]


def _turn_down(disliked: Sequence[Candidate]) -> Stage:
    """What the user said "not this" to goes last, and no reading brings it back."""
    digests = {hit.digest for hit in disliked}

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        for hit in candidates:
            if hit.digest in digests:
                hit.score, hit.lift, hit.why = 0.0, -2 * MAX_LIFT, [Reason("disliked", -1.0, "You turned it down")]
        return sorted(candidates, key=lambda hit: hit.digest in digests)

    return stage
