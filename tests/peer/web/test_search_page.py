import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.harness import wait_for

SENSES = {
    "cars": "engine gearbox saloon dealer horsepower wheels leather brakes coupe garage",
    "cats": "rainforest predator prey spotted habitat cubs hunting river jungle paws",
    "guitars": "strings pickups fretboard tremolo amplifier chords neck tuning band surf",
}
PLAN = " ".join(f"Step {n} of the lighthouse budget covers item{n} and part{n}." for n in range(40))


def documents(sense):
    words = SENSES[sense].split() * 2
    return {f"{sense}-{n}.txt": f"Jaguar {' '.join(words[n : n + 6])} {sense}{n}a {sense}{n}b" for n in range(8)}


@pytest.fixture(scope="module")
def network(module_lab):
    hub = module_lab.ultrapeer()
    drafts = {"plan.txt": PLAN, "plan v2.txt": PLAN + " Approved.", "costs.csv": "lighthouse,paint\n1,2"}
    me = module_lab.peer("desk", join=hub, shared=documents("cars"), private=drafts)
    os.utime(me.private / "costs.csv", (10**9, 10**9))
    others = [module_lab.peer(sense, join=hub, shared=documents(sense)) for sense in ("cats", "guitars")]
    module_lab.ready()
    return hub, me, *others


@pytest.fixture
def me(network, module_lab):
    module_lab.ready()
    network[1].api.post("/api/history/erase", {"everything": True})
    return network[1]


def senses(page):
    return [title.partition("-")[0] for title in page.locator(".hit h2").all_inner_texts()]


def test_the_food_court_parts_an_ambiguous_query_across_peers(me, enter):
    page = enter(me, "/?q=jaguar")
    page.get_by_role("button", name="Food court").click()
    stalls = page.locator(".stall")
    expect(stalls.first).to_be_visible()
    held = [{title.partition("-")[0] for title in stall.locator("a").all_inner_texts()} for stall in stalls.all()]
    assert all(len(each) == 1 for each in held)
    assert set().union(*held) == set(SENSES)
    stalls.filter(has_text="cats-").first.get_by_role("button").click()
    expect(page.locator("#notices")).to_contain_text("Only the stall")
    assert set(senses(page)) == {"cats"}
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".hit")).to_have_count(10)


def test_only_results_on_screen_are_reported_and_paging_misses_none(me, enter, visit_with):
    page = enter(me, "/?q=jaguar", viewport={"width": 1200, "height": 600})
    page.locator(".hit h2 a").nth(1).click()
    shown = visit_with(me)["report"]["shown"]
    assert 2 <= len(shown) <= 4
    assert shown == [hit.get_attribute("data-id") for hit in page.locator(".hit").all()[: len(shown)]]
    page.go_back()
    for count in (20, 24):
        page.get_by_role("button", name="More results").click()
        expect(page.locator(".hit")).to_have_count(count)
    assert len(set(page.locator(".hit h2").all_inner_texts())) == 24
    expect(page.get_by_role("button", name="More results")).to_be_hidden()


def test_something_new_moves_past_what_was_seen(me, enter):
    page = enter(me, "/?q=jaguar", viewport={"width": 1200, "height": 900})
    expect(page.locator(".hit")).to_have_count(10)
    before = page.locator(".hit h2").all_inner_texts()[:3]
    page.get_by_role("button", name="Show me something new").click()
    expect(page.locator("#notices")).to_contain_text("Moving past")
    assert not set(before) & set(page.locator(".hit h2").all_inner_texts())


def test_more_like_this_not_this_and_suggested_words(me, enter):
    page = enter(me, "/?q=jaguar")
    expect(page.locator(".hit")).to_have_count(10)
    liked = senses(page)[-1]
    page.get_by_role("button", name="More like this").last.click()
    expect(page.locator("#notices")).to_contain_text("more like 1")
    assert senses(page)[:3] == [liked] * 3
    first = page.locator(".hit h2").first.inner_text()
    page.get_by_role("button", name="Not this").first.click()
    expect(page.locator("#notices")).to_contain_text("less like 1")
    assert first not in page.locator(".hit h2").all_inner_texts()
    page.go_back()
    suggestion = page.locator("#related button").first
    word = suggestion.inner_text().removeprefix("+ ")
    assert word in SENSES[liked]
    suggestion.click()
    expect(page.locator("#q")).to_have_value(f"jaguar {word}")


def test_completion_spelling_drafts_filters_and_dates_by_keyboard(me, enter):
    page = enter(me)
    expect(page.locator("#q")).to_be_focused()
    page.keyboard.type("lighth")
    expect(page.locator("#completions li")).to_have_text(["lighthouse"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".hit")).to_have_count(2)
    page.get_by_role("button", name="1 similar draft").click()
    expect(page.locator(".panel a:visible")).to_contain_text("plan")
    page.get_by_label("Order").select_option("date")
    expect(page.locator(".hit h2")).to_have_text([re.compile("plan"), "costs.csv"])
    page.get_by_label("Type").select_option("sheet")
    expect(page.locator(".hit h2")).to_have_text(["costs.csv"])
    expect(page.locator("#q")).to_have_value("lighthouse type:sheet")

    page.locator(".snippet").click()
    page.keyboard.press("/")
    page.keyboard.type("ligthhouse\n")
    expect(page.get_by_role("heading", name="Nothing matches")).to_be_visible()
    page.locator("#notices").get_by_role("link", name="lighthouse").click()
    expect(page.locator(".hit")).to_have_count(2)


def test_the_switch_keeps_a_query_on_this_computer_and_the_task_is_recorded(me, enter, visit_with):
    page, asked = enter(me), []
    page.on("request", lambda request: "/api/search" in request.url and asked.append(request.url))
    expect(page.locator("#who-sees")).to_contain_text("ultra-peer sees")
    page.get_by_label("This computer").check()
    expect(page.locator("#who-sees")).to_contain_text("Nobody else")
    page.get_by_label("Task").fill("a new car")
    page.locator("#q").fill("jaguar")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("8 results on this computer")
    assert asked and all("scope=local" in url for url in asked)
    page.locator(".hit h2 a").first.click()
    assert visit_with(me)["report"]["task"] == "a new car"


def test_a_peer_that_never_answers(me, network, enter):
    network[2].signal(signal.SIGSTOP)
    try:
        page = enter(me, "/?q=jaguar")
        expect(page.locator("#count")).to_have_text("8 results on this computer · asking the network…")
        expect(page.locator(".notice.warning")).to_contain_text("2 of 3 answered; no reply from cats")
        assert set(senses(page)) <= {"cars", "guitars"} and "guitars" in senses(page)
        page.get_by_role("link", name="Network").click()
        expect(page.locator(".route")).to_have_accessible_name(re.compile("guitars: answered.*cats: no answer"))
    finally:
        network[2].signal(signal.SIGCONT)


def test_an_owner_who_is_away(me, network, enter):
    page = enter(me, "/?q=fretboard")
    expect(page.locator(".hit").first).to_be_visible()
    network[3].stop()
    wait_for(lambda: me.search("jaguar")["network"]["offline"], "the owner to be missed")
    page.locator(".hit h2 a").first.click()
    expect(page.locator("#reader")).to_contain_text("offline")
    other = enter(me, "/?q=jaguar")
    expect(other.locator("#notices")).to_contain_text(re.compile(r"guitars is away since \d"))
    expect(other.locator(".notice.warning")).to_have_count(0)
    network[3].start().wait()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("mark.current")).to_have_text("fretboard")


def test_with_the_ultrapeer_down_there_is_a_warning_and_never_a_plain_no(me, network, enter):
    network[0].kill()
    me.wait(connected=False)
    page = enter(me, "/?q=jaguar")
    expect(page.locator(".notice.warning")).to_contain_text("Only this computer was searched")
    assert set(senses(page)) == {"cars"}
    page.goto("/?q=fretboard")
    expect(page.get_by_role("heading", name="Nothing matches in what could be searched")).to_be_visible()
    expect(page.locator(".notice.warning")).to_contain_text("ultra-peer")
    network[0].start()
