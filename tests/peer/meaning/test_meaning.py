"""The real model, over a real index."""

import asyncio
import shutil

import pytest

from peer.meaning import models
from peer.meaning.encoder import Encoder
from peer.meaning.meaning import FILE, Meaning, erase_meaning
from peer.meaning.models import DEFAULT_MODEL, find_model
from peer.sources.situation import Situation
from peer.sources.stages import content_stages
from peer.text.query import parse
from protocol.content import Content, Page
from protocol.errors import BadInput, SpinaError
from spina.evaluation.collection import indexed

TEXTS = {
    "river": "Herons nest on the muddy bank beside the stream.",
    "money": "The bank approved my mortgage and set the interest for thirty years of payments.",
    "blood": "The hospital blood bank needs donors.",
}
QUERY = "bank loan for a house"


@pytest.fixture(scope="module")
def files():
    try:
        return find_model(DEFAULT_MODEL)
    except SpinaError as error:
        pytest.skip(str(error))


@pytest.fixture
async def index():
    async with indexed([Content([Page(text)], "record", key) for key, text in TEXTS.items()], ("en",)) as index:
        yield index


@pytest.fixture
async def meaning(files, index, tmp_path):
    meaning = await Meaning.open(tmp_path, index.index)
    index.index.on_change = meaning.changed
    await reaches(meaning, "ready")
    yield meaning
    await meaning.close()


async def reaches(meaning, state):
    async with asyncio.timeout(60):
        while meaning.status().state != state:
            await asyncio.sleep(0.01)


async def test_meaning_finds_what_the_words_do_not(meaning, index):
    query = parse(QUERY, ("en",))
    hits = index.search(query)
    assert index.names[hits[0].ids[0]] != "money"
    meaning.attach(hits, "another model")
    assert not any(hit.embedding for hit in hits)
    meaning.attach(hits, meaning.model)
    situation = Situation(query, index.shelf.statistics(query), meaning=await meaning.embed(QUERY))
    for stage in content_stages("semantic", situation):
        hits = stage(hits)
    assert index.names[hits[0].ids[0]] == "money"
    assert (meaning.status().embedded, meaning.status().documents) == (3, 3)


async def test_a_removed_document_leaves_no_trace(meaning, index, tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.glob(f"{FILE}*"))

    hits = index.search(parse(QUERY, ("en",)))
    meaning.attach(hits, meaning.model)
    assert hits[0].embedding in stored()
    async with index.index.database.transaction() as writer:
        await writer.execute("DELETE FROM documents WHERE digest = ?", [hits[0].digest])
    meaning.changed()
    await reaches(meaning, "ready")
    assert hits[0].embedding not in stored()
    assert hits[1].embedding in stored()


async def test_a_restart_embeds_nothing_again_and_turning_off_erases_all(files, index, tmp_path, monkeypatch):
    for _ in range(2):
        meaning = await Meaning.open(tmp_path, index.index)
        assert (meaning.model, await meaning.embed(QUERY)) == ("", b"")
        await reaches(meaning, "ready")
        assert meaning.status().embedded == 3
        await meaning.close()
        monkeypatch.setattr("peer.meaning.meaning.excerpts_of", lambda *_: pytest.fail("embedded again"))
    erase_meaning(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_folder_with_the_same_files_is_the_same_model(files, tmp_path):
    shutil.copy(files.network, tmp_path / "model.onnx")
    shutil.copy(files.tokenizer, tmp_path)
    local, named = Encoder(str(tmp_path)), Encoder(DEFAULT_MODEL)
    assert local.name == named.name
    for text in ("", "half a pair \ud800", "long " * 2000):
        assert local.embed([text]) == named.embed([text]) and len(local.embed([text])) == 384

    (tmp_path / "model.onnx").write_bytes(b"not a network")
    with pytest.raises(BadInput, match="cannot run the model"):
        Encoder(str(tmp_path))


async def test_a_bad_model_is_reported_and_searches_go_on(files, index, tmp_path):
    meaning = await Meaning.open(tmp_path, index.index, str(tmp_path))
    await reaches(meaning, "failed")
    assert "tokenizer.json" in meaning.status().problem
    assert await meaning.embed(QUERY) == b""
    await meaning.close()


async def test_without_the_extra_the_error_names_it(index, tmp_path, monkeypatch):
    monkeypatch.setattr(models, "find_spec", lambda name: None)
    with pytest.raises(SpinaError, match="the extra `meaning`"):
        await Meaning.open(tmp_path, index.index)
