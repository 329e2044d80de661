"""The link holds the page's state."""

import pandas as pd
import pytest
from selenium.webdriver import Keys

from tests.browser.driver import Page, link_in, start_browser


def test_a_link_gives_the_same_labels_and_step_in_a_fresh_browser(page, server, tmp_path):
    page.open().choose("sample", "blobs").press("New draw").type("size", "600").choose("method", "neighbours")
    page.type("k", 40).scrub(2).press("Copy link")
    link = link_in(page.message)
    labels = pd.read_csv(page.export("Your table with clusters (CSV)"))
    with start_browser(tmp_path) as browser:
        fresh = Page(browser, server.url).display().follow(link)
        assert fresh.text("#steps-frame") == page.text("#steps-frame")
        assert fresh.text("#value-step") == "Step 2"
        assert pd.read_csv(fresh.export("Your table with clusters (CSV)")).equals(labels)


def test_back_forward_and_reload(page):
    page.open(panel="table").choose("sample", "broken_ring").scrub(3).type("k", 200)
    page.driver.back()
    page.wait(lambda: page.value("k") == "100")
    assert page.settle().text("#headline").startswith("10 clusters")
    assert page.text("#value-step") == "Step 3"
    page.driver.back()
    page.wait(lambda: page.text("#headline").startswith("2 clusters"))
    page.driver.forward()
    page.driver.refresh()
    assert page.settle().text("#headline").startswith("10 clusters")


@pytest.mark.parametrize(
    ("query", "cause", "sample"),
    [
        ({"sample": "iris", "bandwidth": "-2", "kernel": "flat"}, "above 0", "iris"),
        ({"sample": "<script>"}, "“<script>”", "two_normals"),
        ({"view": "nowhere", "sample": "iris"}, "“nowhere”", "iris"),
        ({"sample": "iris", "columns": "0,99"}, "column 100", "two_normals"),
    ],
)
def test_a_bad_link_names_its_fault_and_still_shows_a_run(page, query, cause, sample):
    page.open(**query, panel="table", utm_source="slides")
    assert cause in page.message
    assert page.value("sample") == sample
    assert "cluster" in page.text("#headline")


def test_presenting_hides_the_controls_and_enlarges_the_type(page):
    size = lambda: page.one("#stage .xtick text").rect["height"]  # noqa: E731
    page.open()
    before = size()
    page.press("Present")
    page.wait(lambda: size() > 1.25 * before)
    assert page.all(".sidebar :is(input, select, button)") == page.all(".main-control input")
    assert "--host 0.0.0.0" in page.press("QR code").text("#join-menu")
    assert page.keys(Keys.ESCAPE, Keys.ESCAPE).all(".sidebar")


def test_in_a_crowd_a_panel_waits_until_it_is_scrolled_to(page, server, monkeypatch):
    monkeypatch.setattr(server.app.answers, "is_crowded_with", lambda tab: True)
    page.display(1366, 635).driver.get(page.url)
    page.wait(lambda: page.all("#data-feed") and "rows" in page.text("#data-note") and page.all("#trail-feed"))
    assert page.one("#trail-feed").get_attribute("data-status") == "unasked"
    page.js("scrollTo(0, 400)")
    page.wait(lambda: "σ =" in page.text("#trail-result"))


def test_reduced_motion_shows_whole_steps_only(page):
    page.display(still=True).open(steps=3)
    page.js("""window.seen = new Set();
        const timeline = (await load("canvas/player")).timelineNamed("steps");
        timeline.listeners.add(() => seen.add(timeline.position));""")
    page.click(".main .play")
    assert page.js("return [...seen]") == [0, 1, 2, 3]
