"""Times diversity, stalls and folding on 100 candidates.

    python -m benchmarks.diversity [COLLECTION]...

With BEIR collections it uses their documents, and also measures quality on lists that mix their queries' results.
"""

import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from peer.ranking.diversity import METHODS, diversify
from peer.ranking.drafts import fold_drafts
from peer.ranking.stalls import stalls
from peer.text.vectors import vector_of
from protocol.search import RERANK_DEPTH, Candidate
from spina.evaluation.collection import Collection
from spina.evaluation.diversity import evaluate
from spina.evaluation.diversity_topics import Topic

LISTS = 30
SNIPPET = 300

Subjects = list[list[str]]


def invented_subjects(rng: random.Random) -> Subjects:
    """Texts of 400 words, half of them from their subject's own vocabulary."""
    zipf = [1 / rank for rank in range(1, 2001)]

    def text(subject: int) -> str:
        ranks = rng.choices(range(len(zipf)), zipf, k=400)
        return " ".join(f"w{rank}s{rng.choice((0, subject))}" for rank in ranks)

    return [[text(subject) for _ in range(35)] for subject in range(1, 41)]


def judged_subjects(folder: Path) -> Subjects:
    """The relevant documents of each query that has six or more."""
    collection = Collection.read(folder)
    texts = {r.key: "\n".join([r.title, *(page.text for page in r.pages)]) for r in collection.records}
    relevant = (
        [texts[key] for key, grade in grades.items() if grade > 0 and key in texts]
        for grades in collection.judgments.values()
    )
    return [documents for documents in relevant if len(documents) >= 6]


def mixed(subjects: Subjects, rng: random.Random) -> Topic:
    """Eight subjects of shrinking size among stray documents. The larger a subject, the higher it tends to rank."""
    subtopics: dict[str, set[str]] = {}
    places: dict[str, float] = {}
    for number, documents in enumerate(rng.sample(subjects, 8), 1):
        for text in rng.sample(documents, min(len(documents), 32 // number)):
            subtopics.setdefault(text, set()).add(str(number))
            places.setdefault(text, rng.random() * (0.4 + 0.06 * number))
    while len(places) < RERANK_DEPTH:
        places.setdefault(rng.choice(rng.choice(subjects)), rng.random())
    texts = sorted(places, key=places.__getitem__)
    ids = [str(rank) for rank in range(len(texts))]
    snippets = [text[:SNIPPET] for text in texts]
    return Topic("", "", ids, snippets, list(map(vector_of, texts)), [subtopics.get(text, set()) for text in texts])


def milliseconds(work: Callable[[list[Candidate]], object], topic: Topic) -> float:
    """The median of five runs, in processor time."""
    times = []
    for _ in range(5):
        candidates = topic.candidates()
        start = time.process_time()
        work(candidates)
        times.append(1000 * (time.process_time() - start))
    return median(times)


def main() -> None:
    rng = random.Random(0)
    real = [subject for folder in sys.argv[1:] for subject in judged_subjects(Path(folder))]
    subjects = real or invented_subjects(rng)
    topics = [mixed(subjects, rng) for _ in range(LISTS)]
    times = {method: [milliseconds(diversify(method), topic) for topic in topics] for method in METHODS}
    for count in (10, 50):
        stage = diversify(read=mixed(subjects, rng).vectors[:count])
        times[f"default, {count} read"] = [milliseconds(stage, topic) for topic in topics]
    times["folding drafts"] = [milliseconds(fold_drafts, topic) for topic in topics]
    times["stalls"] = [milliseconds(partial(stalls, texts=topic.texts, query=""), topic) for topic in topics]
    for name, each in times.items():
        print(f"{name:20} median {median(each):5.1f} ms, worst list {max(each):5.1f} ms")
    if real:
        report = evaluate(topics, METHODS)
        for name, coverage in report.methods.items():
            print(f"{name:20} subtopic recall {coverage.recall.mean:.3f}, alpha-nDCG {coverage.alpha_ndcg.mean:.3f}")
        print(f"adjusted Rand index: stalls {report.agreement.stalls.mean:.3f}, k-means {report.agreement.k_means:.3f}")


if __name__ == "__main__":
    main()
