import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peer.map.clicks import Click
from peer.map.clickstreams import Clickstreams
from peer.map.drawing import draw
from peer.map.guide import PREDICTORS, Guide
from peer.map.logs import Log
from peer.map.survey import Survey
from peer.text.analyser import content_words


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("strays", "clicks_away"), [(1, 1), (6, 1), (6, 3)])
def test_a_planted_detour_is_the_highest_peak(generate, seed, strays, clicks_away):
    figures = Survey([Log("log", generate(40, ["tax refund"] * clicks_away, strays, seed))]).figures
    assert figures.streams == 40
    assert figures.peaks[0].query == "tax refund"


def test_the_surface_is_highest_over_the_detour(generate):
    survey = Survey([Log("log", generate(40, ["tax refund"], 6))])
    heights = survey.atlas.terrains[0].surface.height(survey.atlas.positions)
    assert survey.paths.clicks[heights.argmax()].query == "tax refund"


def test_two_logs_are_aligned_and_the_one_with_detours_is_rougher(generate):
    survey = Survey([Log("smooth", generate()), Log("rough", generate(40, ["tax refund"], 20))])
    smooth, rough = survey.figures.logs
    assert (smooth.streams, rough.streams, survey.figures.clicks) == (40, 40, 420)
    assert smooth.refitted < smooth.roughness < rough.roughness
    assert "tax refund" not in [peak.query for peak in smooth.peaks]
    assert survey.paths.clicks[0] == survey.paths.clicks[200]
    assert np.array_equal(survey.atlas.positions[0], survey.atlas.positions[200])


def test_the_order_of_the_lines_makes_no_difference(generate):
    assert Survey([Log("log", generate())]).figures == Survey([Log("log", generate()[::-1])]).figures


@pytest.mark.parametrize("count", [0, 1, 9])
def test_too_little_history_is_said(generate, count):
    figures = Survey([Log("log", generate()[:count])]).figures
    assert (figures.enough, figures.roughness, figures.clicks) == (False, None, count)
    assert "Too little history" in figures.message


WORDS = st.sampled_from(["", "the", "ice", "ice melt", "冰", "冰川融化", "!?"])
CLICKS = st.builds(Click, st.sampled_from("ab"), st.sampled_from([0.0, 5.0, 1e4, 2e4]), WORDS, WORDS, WORDS)


@settings(max_examples=15)
@given(st.lists(CLICKS, min_size=10, max_size=14))
def test_any_log_gives_a_finite_map(clicks):
    survey = Survey([Log("log", clicks)])
    drawing = draw(survey.atlas.terrains[0], survey.refitted_jumps[0])
    assert survey.figures.enough
    assert sum(len(stream.points) for stream in drawing.streams) == len(clicks)
    assert np.isfinite([drawing.heights, drawing.refitted_heights]).all()
    assert np.isfinite([stream.ahead for stream in drawing.streams]).all()


def test_a_log_without_jumps_has_no_roughness():
    survey = Survey([Log("log", [Click(f"u{i}", 0, f"query{i}", f"d{i}") for i in range(12)])])
    assert (survey.figures.streams, survey.figures.roughness, survey.figures.peaks) == (12, None, [])
    assert len(draw(survey.atlas.terrains[0], survey.refitted_jumps[0]).streams) == 12


def test_terms_are_the_analysers():
    text = "清华大学iPhone游泳馆，開放時間 Running dogs' café C++ プール"
    terms = Clickstreams([Click("u", 0, text, "d", text)]).vocabulary.terms
    assert set(terms.tolist()) == {term for _, term in content_words(text)}


TRAIL = [("glacier melt", "melt"), ("glacier moraine", "moraine"), ("glacier lake flood", "flood")]


def history(*days):
    visits = [(day * 86_400 + step, *visit) for day, trail in enumerate(days) for step, visit in enumerate(trail)]
    return Guide(Clickstreams([Click("", time, query, doc, query) for time, query, doc in visits]))


@pytest.mark.parametrize("predictor", PREDICTORS)
def test_suggestions_stay_on_the_subject(predictor):
    guide = history(TRAIL, [("violin bow", "bow"), ("violin rosin", "rosin")])
    found = guide.suggest("Glacier  melt", 1e9, 5, predictor)
    assert {each.query for each in found.queries} == {"glacier moraine", "glacier lake flood"}
    assert {each.id for each in found.documents} == {"melt", "moraine", "flood"}
    assert guide.suggest("sourdough", 1e9, 5, predictor).documents == []


def test_suggestions_lead_on_along_the_trail_and_skip_what_was_just_done():
    guide = history(TRAIL, TRAIL[:1])
    found = guide.suggest("glacier moraine", 86_400 + 60, 5)
    assert [each.query for each in found.queries] == ["glacier lake flood"]
    assert [each.id for each in found.documents] == ["moraine", "flood"]
