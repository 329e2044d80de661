"""Walks every lesson. Each number in its words must be on the screen, and each claim must follow from them."""

import re

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from meanshift_lab import core, data
from meanshift_lab.components.lessons import LESSONS


def found(pattern, selector):
    return lambda page: re.search(pattern, page.one(selector).text)[1]


def control(name):
    return lambda page: page.value(name)


ON_SCREEN = {
    **{name: control(name) for name in ("bandwidth", "k", "centres", "colour_bandwidth", "spatial_bandwidth")},
    "in_probe": found(r"(\d+) points? in its window", "#probe-window"),
    "probe_steps": found(r"after (\d+) steps", "#probe-window"),
    "stable_low": found(r"range, h = ([\d.]+)", "#choose-finding"),
    "stable_high": found(r"to h = ([\d.]+)", "#choose-finding"),
    "clusters": found(r"(\d+) cluster", "#headline"),
    "steps": found(r"(\d+) step", "#headline"),
    "in_window": found(r"(\d+) points? in its window", "#follow-window"),
    **{name: found("(.*)", f"#value-{name}") for name in ("silhouette", "silhouette_moved", "ari")},
    **{name: found("(.*)", f"#now-{name}") for name in ("error", "bias")},
    "sigma": found(r": σ = ([\d.]+)", "#trail-result"),
    "raw_sigma": found(r"uncorrected ([\d.]+)", "#trail-result"),
    "true_sigma": found(r"true σ = ([\d.]+)", "#trail-result"),
    "separation": found(r"(-?\d\.\d\d)", "#pair-result"),
    "kruskal": found(r"H\(\d\) = ([\d.]+)", "#outcome-result"),
}


def move_length(page):
    start, *_, end = re.findall(r"\(([-\d.]+), ([-\d.]+)\)", page.text("#follow-formula"))
    return np.linalg.norm(np.array(start, dtype=float) - np.array(end, dtype=float))


def climb(stops):
    assert stops[0]["in_window"] < stops[1]["in_window"] < stops[2]["in_window"]
    assert stops[2]["move"] < stops[1]["move"] / 2
    assert (stops[3]["move"], stops[3]["clusters"]) == (0, 4)


def sharpen(stops):
    errors = [stop["error"] for stop in stops]
    assert errors[1] < errors[0] < errors[2] < errors[3]
    assert stops[0]["bias"] > errors[0] / 2
    assert stops[1]["bias_shown"] < stops[0]["bias"] / 2
    assert [stop["headline"].startswith("Over-sharpened") for stop in stops] == [False, False, True, True]


def ring(stops):
    assert [stop["clusters"] for stop in stops[1:]] == [10, 4, 5, 5]
    assert all("converged" in stop["headline"] for stop in stops[1:3])
    assert max(stops[1]["ari"], stops[2]["ari"]) < 0.8
    assert min(stops[3]["ari"], stops[4]["ari"]) > 0.97


def noise(stops):
    assert stops[0]["silhouette_moved"] < stops[1]["silhouette_moved"] < stops[2]["silhouette_moved"] == 1
    assert stops[2]["silhouette"] == stops[0]["silhouette_moved"] < 0.5
    assert (stops[2]["clusters"] > 1, stops[3]["clusters"]) == (True, 1)


def width(stops):
    narrow, wide = stops[1:3]
    assert stops[0]["clusters"] == 2
    assert "diverges" in narrow["events"]
    assert narrow["true_sigma"] < wide["true_sigma"]
    assert [narrow["sigma"], wide["sigma"]] == pytest.approx([narrow["true_sigma"], wide["true_sigma"]], rel=0.08)
    assert wide["raw_sigma"] < min(wide["sigma"], wide["true_sigma"])


def prostate(stops):
    assert (stops[0]["clusters"], stops[2]["clusters"]) == (6, 5)
    assert all("converged" in stop["headline"] for stop in stops)
    assert stops[0]["silhouette"] < stops[2]["silhouette"]
    assert (stops[1]["separation"], stops[3]["separation"]) == (-0.17, -0.08)
    assert stops[5]["kruskal"] >= stops[4]["kruskal"] > 13.3  # the 1% point of chi-squared with 4 degrees of freedom


def hill(stops):
    assert stops[1]["clusters"] == 4
    assert stops[2]["in_probe"] > 0
    assert stops[4]["steps"] < stops[3]["probe_steps"]


def bandwidth(stops):
    assert stops[0]["clusters"] > 10
    assert (stops[1]["clusters"], stops[3]["clusters"]) == (1, 4)
    assert stops[2]["bandwidth"] < stops[3]["stable_low"] < stops[3]["stable_high"] / 4


def rivals(stops):
    assert stops[1]["sizes"][0] == pytest.approx(600, abs=5)
    assert sum(stops[1]["sizes"][2:]) == pytest.approx(300, abs=5)
    assert stops[3]["ari"] < stops[4]["ari"] < stops[1]["ari"] < 0.7
    assert [(stops[at]["clusters"], stops[at]["ari"]) for at in (2, 5)] == [(4, 1), (2, 1)]


def picture(stops):
    assert 5 < stops[2]["clusters"] < 50 < stops[3]["clusters"]


CLAIMS = {
    each.__name__: each for each in (climb, sharpen, ring, noise, width, prostate, hill, bandwidth, rivals, picture)
}
ALSO_READ = {
    "rivals": {"sizes": lambda page: [int(size) for size in re.findall(r": (\d+)", page.text("#legend"))]},
    "climb": {"move": move_length},
    "sharpen": {"bias_shown": lambda page: float(page.text("#now-bias"))},
    "width": {"events": lambda page: "".join(each.text for each in page.all('[data-chart="trail-displacement"]'))},
}


@pytest.mark.parametrize("name", LESSONS)
def test_a_lessons_words_agree_with_the_screen(page, name):
    lesson, stops = LESSONS[name], []
    page.display(still=True).open(panel="table").press("Lessons").click(f'[data-visit="lesson={name}"]')
    assert page.text("#lesson-point") == lesson["question"]
    for number in range(1, len(lesson["stops"]) + 1):
        assert page.text("#lesson-title").endswith(f"{number} of {len(lesson['stops'])}")
        quoted = {each.get_attribute("data-figure"): each.text for each in page.all("#lesson-texts b")}
        assert quoted
        assert quoted == {figure: ON_SCREEN[figure](page) for figure in quoted}
        more = {key: read(page) for key, read in ALSO_READ.get(name, {}).items()}
        headline = "".join(each.text for each in page.all("#headline, #sharpening-headline"))
        stops.append({figure: float(text) for figure, text in quoted.items()} | more | {"headline": headline})
        page.keys(Keys.PAGE_DOWN)
    assert page.text("#lesson-takeaway") == lesson["takeaway"]
    CLAIMS[name](stops)


def test_clues_solves_about_half_of_all_rings_as_the_lesson_says():
    frames = [data.load_sample("broken_ring", seed=seed).frame for seed in range(100, 130)]
    solved = [core.adjusted_rand(frame["truth"], core.clues(frame[["x", "y"]]).labels) > 0.95 for frame in frames]
    assert 0.3 <= np.mean(solved) <= 0.7


def test_the_last_stop_leads_to_the_next_lesson(page):
    assert (
        page.display(still=True).open(lesson="climb", stop=4).press("Next lesson").text("#lesson-title")
        == "Climbing the hill · 1 of 5"
    )


def test_changed_settings_withdraw_the_words_until_they_are_restored(page):
    assert page.open(lesson="ring", stop=2).type("k", 150).all("#lesson-strayed")
    assert not page.all("#lesson-words")
    assert "10 clusters" in page.press("Restore them").text("#lesson-words")


def test_a_stop_holds_its_result_back_while_it_plays_and_a_clicker_ends_the_run_first(page):
    def seen():
        return [each.get_attribute("id") for each in page.all("#lesson-texts > *, #headline") if is_opaque(each)]

    def is_opaque(element):
        return element.value_of_css_property("opacity") == "1"

    page.open(lesson="climb", stop=3, present=1)
    Select(page.one(".main select")).select_by_value("0.25")
    page.one("body").send_keys(Keys.PAGE_DOWN)
    page.one('.main .play[aria-pressed="true"]')
    page.one("#lesson-intro")
    assert seen() == ["lesson-point", "lesson-intro"]
    page.keys(Keys.PAGE_DOWN).wait(lambda: len(seen()) == 5)
    assert seen()[2:] == ["lesson-words", "lesson-takeaway", "headline"]
    assert page.text("#steps-frame") == "Step 19 of 19"


def test_a_phone_follows_a_lesson_and_a_clickers_arrows_turn_it_when_presenting(page):
    page.display(390, 844, still=True).open(lesson="ring", present=1).keys(
        Keys.RIGHT, Keys.RIGHT, Keys.RIGHT, Keys.LEFT
    )
    assert page.text("#lesson-title").endswith("3 of 5")
    assert page.js("return document.documentElement.scrollWidth") == 390
    for selector in ("#lesson-words", "#lesson-next", '[data-chart="stage"]'):
        box = page.one(selector).rect
        assert box["y"] + box["height"] <= 844


def test_the_growing_window_gives_its_result_when_it_has_played(page):
    page.open(lesson="width").one("body").send_keys(Keys.PAGE_DOWN)
    page.one('[data-timeline="window"] .play[aria-pressed="true"]')
    assert page.one("#trail-result").value_of_css_property("opacity") == "0"
    assert "σ = 0.484" in page.settle().one("#lesson-words").text


def test_a_stop_asks_only_for_the_charts_that_it_shows(page):
    page.open(lesson="prostate", stop=2)
    asked = page.js("return performance.getEntriesByType('resource').map(({ name }) => name.split('/feed/')[1])")
    assert {"separation", "pair"} <= set(asked)
    assert not {"descriptions", "medians", "row-lists", "outcome"} & set(asked)
