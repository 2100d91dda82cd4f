"""Times the content stages, and measures feedback with readers who are simulated from a collection's judgments.

    python -m benchmarks.content [--embeddings FILE] COLLECTION...

A reader sees the first five hits, and likes or closely reads those that are relevant. nDCG@10 is then taken over the
rest of the collection, so that moving what was already seen earns nothing. With embeddings, it also measures what
happens when only half of the documents have one.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean, median

import numpy as np
from msgspec import structs

from geometry.content import TermSpace
from peer.behaviour.history import History, Need
from peer.meaning.models import DEFAULT_MODEL
from peer.sources.expansion import suggest_words
from peer.sources.situation import Situation
from peer.sources.stages import content_stages
from peer.text.analyser import content_words
from protocol.search import Candidate
from spina.evaluation.collection import Collection, Indexed, as_words, indexed
from spina.evaluation.retrieval import DEPTH, Trial, embed, ndcg, trials_of
from storage.visits import Report, Visit

SEEN = 5
WORDS = 3
SNIPPET = 250
LANGUAGES = ("en",)

Figures = Iterator[tuple[str, float]]


class Reader:
    def __init__(self, trial: Trial, grades: dict[str, int], texts: dict[str, str]) -> None:
        self.trial = trial
        self.plain = Situation(trial.query, trial.statistics)
        self.seen = self.ranked(self.plain)[:SEEN]
        self.texts = {hit.ids[0]: texts[trial.named([hit])[0]] for hit in self.seen}
        self.liked = [hit for hit in self.seen if grades.get(trial.named([hit])[0], 0) > 0]
        self.disliked = [hit for hit in self.seen if hit not in self.liked]
        self.grades = grades
        self.unseen = {name: grade for name, grade in grades.items() if name not in trial.named(self.seen)}

    def ranked(self, situation: Situation, mode: str = "default") -> list[Candidate]:
        return self.trial.after(content_stages(mode, situation))

    def report(self) -> Report:
        """A relevant hit is read for 90 seconds, and any other left after 5."""
        visits = [
            Visit(id=hit.ids[0], time=0, dwell_s=90 if hit in self.liked else 5, vector=hit.vector) for hit in self.seen
        ]
        terms = [term for term, _ in self.trial.query.terms]
        return Report(self.trial.id, 0, self.trial.text, terms=terms, visits=visits)

    def remembering(self, history: History) -> Situation:
        return replace(self.plain, reads=history.read_for(Need(self.trial.query, "", self.trial.statistics)))

    def residual(self, names: Sequence[str]) -> float:
        seen = self.trial.named(self.seen)
        return ndcg([name for name in names if name not in seen], self.unseen)


def feedback(reader: Reader) -> Figures:
    read = reader.remembering(History([reader.report()]))
    for name, mode, situation in (
        ("no feedback", "default", reader.plain),
        ("more like this", "default", replace(reader.plain, liked=reader.liked)),
        ("not this", "default", replace(reader.plain, disliked=reader.disliked)),
        ("both", "default", replace(reader.plain, liked=reader.liked, disliked=reader.disliked)),
        ("reading, fused", "default", read),
        ("reading, joint", "joint", read),
    ):
        yield f"feedback: {name}", reader.residual(reader.trial.named(reader.ranked(situation, mode)))


def expansion(reader: Reader, index: Indexed) -> Figures:
    """The words are added to the query, which is then ranked by text alone."""
    situation = replace(reader.plain, liked=reader.liked, disliked=reader.disliked)
    suggested = suggest_words(situation, reader.ranked(situation), reader.texts, limit=WORDS)
    for name, words in (("none", []), ("top weight", heaviest_words(reader)), ("suggested", suggested)):
        hits = index.search(as_words(" ".join([reader.trial.text, *words]), LANGUAGES))
        yield f"added words: {name}", reader.residual([index.names[each] for hit in hits for each in hit.ids])


def heaviest_words(reader: Reader) -> list[str]:
    """The baseline: the terms with the most tf-idf in what was liked."""
    others = [hit.vector for hit in reader.trial.candidates]
    states, terms = TermSpace.of([hit.vector for hit in reader.liked] + others)
    weights = states[: len(reader.liked), : len(terms)].sum(axis=0)
    words = {term: word for word, term in content_words("\n".join(reader.texts.values()))}
    asked = {term for term, _ in reader.trial.query.terms}
    heaviest = terms[np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]].tolist()
    return [words[term] for term in heaviest if term in words and term not in asked][:WORDS]


def other_tasks(reader: Reader, history: History) -> Figures:
    """The history holds what was read for all the earlier queries, and nothing for this one."""
    for name, situation in (("no history", reader.plain), ("other queries' history", reader.remembering(history))):
        yield f"whole list: {name}", ndcg(reader.trial.named(reader.ranked(situation)), reader.grades)


def half_embedded(reader: Reader) -> Figures:
    hits = [structs.replace(hit, embedding=b"") if hit.digest % 2 else hit for hit in reader.trial.candidates]
    trial = replace(reader.trial, candidates=hits)
    ranked = trial.after(content_stages("semantic", trial.situation()))
    yield "half embedded: nDCG@10", ndcg(trial.named(ranked), reader.grades)
    for name, order in (("semantic", ranked), ("text", hits)):
        yield f"half embedded: bare in {name} top 10", mean(hit.digest % 2 for hit in order[:DEPTH])


def timings(reader: Reader) -> Figures:
    def milliseconds(work: Callable[[], object]) -> float:
        started = time.process_time()
        work()
        return 1000 * (time.process_time() - started)

    def rank(situation: Situation, hits: list[Candidate]) -> None:
        for stage in content_stages("default", situation):
            hits = stage(hits)

    read = reader.remembering(History([reader.report()]))
    situations = {"no history": reader.plain, "with reading": read}
    if reader.trial.meaning:
        situations["with meaning"] = reader.trial.situation()
    for name, situation in situations.items():
        yield f"ms: {name}", milliseconds(partial(rank, situation, reader.trial.after([])))
    yield "ms: suggesting words", milliseconds(partial(suggest_words, read, reader.trial.candidates, reader.texts))


async def measure(folder: Path, embeddings: Path | None) -> dict[str, float]:
    collection = Collection.read(folder)
    texts = {record.key: f"{record.title}\n{record.pages[0].text[:SNIPPET]}" for record in collection.records}
    figures: list[tuple[str, float]] = []
    history = History()
    async with indexed(collection.records, LANGUAGES) as index:
        trials = [trial for trial in trials_of(collection, index, LANGUAGES) if trial.candidates]
        if embeddings:
            await embed(trials, index, DEFAULT_MODEL, embeddings, lambda done, total: None)
        for trial in trials:
            reader = Reader(trial, collection.judgments[trial.id], texts)
            if reader.liked and any(grade > 0 for grade in reader.unseen.values()):
                figures += [*feedback(reader), *expansion(reader, index), *timings(reader)]
            figures += [*other_tasks(reader, history), *(half_embedded(reader) if embeddings else ())]
            history.add(reader.report())
    samples = defaultdict(list)
    for name, value in figures:
        samples[name].append(value)
    return {name: median(values) if name.startswith("ms") else mean(values) for name, values in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="+", type=Path)
    parser.add_argument("--embeddings", type=Path, help="a file of `spina eval retrieval --embeddings`")
    options = parser.parse_args()
    columns = {folder.name: asyncio.run(measure(folder, options.embeddings)) for folder in options.collections}
    print(f"{'':42}" + "".join(f"{name[:9]:>10}" for name in (*columns, "mean")))
    for name in sorted({name for column in columns.values() for name in column}):
        values = [column.get(name, np.nan) for column in columns.values()]
        print(f"{name:42}" + "".join(f"{value:10.3f}" for value in (*values, np.nanmean(values))))


if __name__ == "__main__":
    main()
