"""Measures ranking with no history on a judged collection, by the stages that serve searches."""

import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from geometry.subspaces import Subspace
from peer.meaning.encoder import Encoder
from peer.meaning.excerpts import excerpts_of
from peer.sources.combining import fuse
from peer.sources.content import BEST_HITS, Content
from peer.sources.meaning import Semantics
from peer.sources.situation import Situation
from peer.sources.stages import MODES, content_stages
from peer.text.analyser import LANGUAGES, language_of
from protocol.errors import BadInput
from protocol.search import RERANK_DEPTH, Candidate, Query, Stage, Statistics
from spina.evaluation.collection import Collection, Indexed, as_words
from spina.evaluation.statistics import interval, paired_p
from storage.embeddings import Embeddings
from storage.index.documents import documents_by_id

DEPTH = 10
RANKS = ("text", *MODES, "pp", "pg", "gg")

_BATCH = 64
_LANGUAGE_SAMPLE = 100
_BUDGETS = (1, 2, 4, 8, 16, 32)

Ranking = Callable[[Situation], list[Stage]]
Run = dict[str, list[str]]


@dataclass
class Trial:
    """One query and its candidates in text order. `names` has the records' own ids for each digest."""

    id: str
    text: str
    query: Query
    statistics: Statistics
    candidates: list[Candidate]
    names: dict[int, list[str]]
    meaning: bytes = b""

    def situation(self) -> Situation:
        return Situation(self.query, self.statistics, meaning=self.meaning)

    def after(self, stages: Sequence[Stage]) -> list[Candidate]:
        hits = [msgspec.structs.replace(hit, why=[]) for hit in self.candidates]
        for stage in stages:
            hits = stage(hits)
        return hits

    def named(self, hits: Sequence[Candidate]) -> list[str]:
        return [name for hit in hits for name in self.names[hit.digest]]


class Row(msgspec.Struct):
    """Mean nDCG@10 from `low` to `high` at 95%. The rest compares it with the text order, query by query."""

    ndcg: float
    low: float
    high: float
    p: float
    better: int
    worse: int


def language_in(collection: Collection) -> str:
    """That of most of a sample of records, so that a few names or formulae cannot decide it."""
    sample = collection.records[:: 1 + len(collection.records) // _LANGUAGE_SAMPLE]
    texts = (" ".join([record.title, *(page.text for page in record.pages)]) for record in sample)
    votes = Counter(language_of(text, tuple(LANGUAGES)) for text in texts if text.strip())
    return max(votes, key=votes.__getitem__, default="en")


def trials_of(collection: Collection, index: Indexed, languages: tuple[str, ...]) -> list[Trial]:
    trials = []
    for key, text in collection.queries.items():
        query = as_words(text, languages)
        hits = index.search(query)
        trials.append(Trial(key, text, query, index.shelf.statistics(query), hits, _names(hits, index.names)))
    return trials


def _names(hits: Sequence[Candidate], records: dict[str, str]) -> dict[int, list[str]]:
    return {hit.digest: sorted(records[document] for document in hit.ids) for hit in hits}


async def spread(
    trials: Sequence[Trial], collection: Collection, index: Indexed, languages: tuple[str, ...], peers: int, budget: int
) -> str:
    """Replaces the trials' candidates by those that a network finds. Returns what asking fewer peers would cost."""
    from spina.evaluation.routing import by_topic, network_of, trade_off

    # A content has the same vector on any peer.
    vectors = dict(index.index.database.reader.execute("SELECT digest, vector FROM documents"))
    scored = [trial for trial in trials if trial.query.scored]
    async with network_of(by_topic(collection.records, peers), languages) as network:
        for trial in scored:
            hits, _ = await network.search(trial.query, RERANK_DEPTH, budget)
            trial.candidates = [msgspec.structs.replace(hit, vector=vectors[hit.digest]) for hit in hits]
            trial.names = _names(hits, network.names)
        budgets = [budget] if budget else [each for each in _BUDGETS if each < peers]
        return await trade_off(network, [trial.query for trial in scored], budgets)


async def embed(
    trials: Sequence[Trial], index: Indexed, model: str, cache: Path, progress: Callable[[int, int], None]
) -> None:
    """Gives an embedding to each query and candidate, as their owners would. Those in `cache` are not made again."""
    encoder, database = Encoder(model), index.index.database
    wanted = {hit.digest for trial in trials for hit in trial.candidates}
    ids = dict(database.reader.execute("SELECT digest, id FROM documents"))
    store = await Embeddings.open(cache)
    try:
        found = store.of(encoder.name, list(wanted))
        missing = [ids[digest] for digest in wanted - found.keys()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for start in range(0, len(missing), _BATCH):
                documents = documents_by_id(database.reader, missing[start : start + _BATCH])
                vectors = pool.map(encoder.embed, [excerpts_of(database.reader, each) for each in documents])
                fresh = {document.digest: vector for document, vector in zip(documents, vectors, strict=True)}
                await store.add(encoder.name, fresh)
                found |= fresh
                progress(len(found), len(wanted))
    finally:
        await store.close()
    for trial in trials:
        trial.meaning = encoder.embed([trial.text])
        for hit in trial.candidates:
            hit.embedding = found[hit.digest]


def served(mode: str) -> Ranking:
    """With no history, behaviour changes nothing. `default` is as on a peer where meaning is off."""
    return lambda situation: content_stages(mode, replace(situation, meaning=b"") if mode == "default" else situation)


def _literal(situation: Situation) -> list[Stage]:
    """The papers' formula: the squared cosine to the first eigenvector of the best hits, and nothing else."""

    def stage(hits: list[Candidate]) -> list[Candidate]:
        states = Content(situation.term_weights).space(hits).states
        model = Subspace.of(states[:BEST_HITS], np.ones(len(hits[:BEST_HITS])), rank=1)
        return [hits[place] for place in np.argsort(-model.trace(states), kind="stable")]

    return [stage]


def _embeddings(situation: Situation) -> list[Stage]:
    def level(hits: list[Candidate]) -> list[Candidate]:
        return [msgspec.structs.replace(hit, score=1.0) for hit in hits]

    return [level, fuse([Semantics(situation.meaning)])]


def _fused(situation: Situation) -> list[Stage]:
    """Each source ranks the text order on its own, and their supports are added."""
    sources = [Semantics(situation.meaning), Content(situation.term_weights)]
    return [fuse(sources, situation.exact_matches())]


def rankings(mode: str, *, embedded: bool) -> dict[str, Ranking]:
    """The rows of the table: baselines first."""
    rows = {"text": served("text"), "literal": _literal, "default": served("default")}
    if embedded:
        rows |= {"embeddings": _embeddings, "fused": _fused, "semantic": served("semantic"), "joint": served("joint")}
    return rows | {mode: served(mode)}


def run_of(trials: Sequence[Trial], ranking: Ranking) -> Run:
    return {trial.id: trial.named(trial.after(ranking(trial.situation()))) for trial in trials}


def ndcg(ranked: Sequence[str], grades: dict[str, int]) -> float:
    def dcg(gains: Sequence[int]) -> float:
        return sum(max(gain, 0) / math.log2(place) for place, gain in enumerate(gains[:DEPTH], 2))

    return dcg([grades.get(name, 0) for name in ranked[:DEPTH]]) / dcg(sorted(grades.values(), reverse=True))


def table(runs: dict[str, Run], judgments: dict[str, dict[str, int]]) -> dict[str, Row]:
    """Over every query that has a relevant document. One that found nothing scores 0."""
    judged = {query: grades for query, grades in judgments.items() if max(grades.values()) > 0}
    if not judged:
        raise BadInput("no query has a relevant document; qrels/test.tsv needs a score above 0")
    values = {
        name: np.array([ndcg(run.get(query, []), grades) for query, grades in judged.items()])
        for name, run in runs.items()
    }
    text = values["text"]
    return {
        name: Row(*interval(each), paired_p(each, text), int((each > text).sum()), int((each < text).sum()))
        for name, each in values.items()
    }


def trec_lines(run: Run, mode: str) -> Iterator[str]:
    """Scores count down from the length, since some tools order by score and would break ties their own way."""
    for query, names in run.items():
        for rank, name in enumerate(names, 1):
            if len(f"{query} {name}".split()) != 2:
                raise BadInput(f"a TREC run cannot hold the ids {query!r} and {name!r}; take out their spaces")
            yield f"{query} Q0 {name} {rank} {len(names) + 1 - rank} spina-{mode}\n"
