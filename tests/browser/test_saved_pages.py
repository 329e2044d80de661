"""What leaves the lab: saved pages, which are opened from disk with the network off, and films and pictures."""

import shutil
from contextlib import contextmanager
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from meanshift_lab.components import site_command
from meanshift_lab.components.lessons.own import read_lessons
from tests.browser.driver import Page, Server
from tests.teacher import MARKUP, write_lessons

NUMBERS = """
const texts = [...document.querySelectorAll("#lesson-words, #headline, .scores table, .frame-name, .panel table")];
const plots = [...document.querySelectorAll(":is(.show, #panels) .js-plotly-plot")];
const seen = (elements) => elements.filter((each) => each.checkVisibility());
return [
  seen(texts).map((each) => each.textContent),
  seen(plots).map(({data}) => JSON.stringify(data.map(({x, y}) => [x, y]))),
];"""


def numbers(page):
    return page.js(NUMBERS)


@contextmanager
def offline(browser):
    driver = browser.driver

    def switch(is_off):
        if driver.name == "firefox":
            driver.emulation.set_network_conditions(offline=is_off, contexts=[driver.current_window_handle])
        else:
            driver.set_network_conditions(offline=is_off, latency=0, throughput=-1)

    switch(True)
    try:
        yield Page(browser, "").display(still=True)
    finally:
        switch(False)


@pytest.fixture(params=["browser", "firefox"])
def reader(request):
    return request.getfixturevalue(request.param)


def test_a_saved_lesson_shows_the_live_page_s_numbers_at_every_stop(page, reader, tmp_path):
    live = [numbers(page.display(still=True).open(lesson="width"))]
    live += [numbers(page.click("#lesson-next")) for _ in range(3)]
    saved = shutil.move(page.export("Save the lesson as web page"), tmp_path / "lesson.html")
    with offline(reader) as opened:
        shown = [numbers(opened.follow(saved.as_uri()))]
        shown += [numbers(opened.click("#lesson-next")) for _ in range(3)]
        assert shown == live
        assert opened.js("return navigator.onLine") is False
        assert numbers(opened.reload()) == live[-1]
        assert opened.text("#saved-note") == "This page holds sample data only."
        asked = opened.js("return performance.getEntriesByType('resource').map(({name}) => name)")
        assert [name for name in asked if not name.startswith(("blob:", "data:"))] == []


def test_a_saved_run_of_a_file_plays_and_keeps_its_text_as_text(page, reader, tmp_path):
    write_lessons(tmp_path)
    page.display(still=True).open().upload(shutil.copy(tmp_path / "birds.csv", tmp_path / "<i>birds.csv"))
    live = [numbers(page.scrub(step)) for step in (1, 3)]
    saved = shutil.move(page.export("Save as web page"), tmp_path / "run.html")
    with_all_scores = numbers(page.click("#more-scores"))
    with offline(reader) as opened:
        opened.follow(saved.as_uri())
        assert [numbers(opened.scrub(step)) for step in (1, 3)] == live
        assert live[0] != live[1]
        assert "holds data from <i>birds.csv" in opened.text("#saved-note")
        assert MARKUP in opened.js("return document.body.textContent")
        assert opened.js("return [document.querySelector('img[src=x]'), window.broken ?? null]") == [None, None]
        opened.choose("listed", 1)
        assert opened.message.startswith("This is a saved page")
        assert numbers(opened) == live[1]
        assert numbers(opened.click("#more-scores")) == with_all_scores


def test_a_teacher_s_lesson_plays_in_the_static_site(page, tmp_path):
    words = [str(tmp_path / "site"), "--lessons", str(write_lessons(tmp_path)), "--only", "birds", "-q"]
    assert site_command.main(words) == 0
    with offline(page.browser) as opened:
        opened.follow((tmp_path / "site" / "birds.html").as_uri())
        assert [part.get_attribute("textContent") for part in opened.all("#lesson-words mfrac > *")] == ["1", "n"]
        assert MARKUP in opened.text("#lesson-words")
        assert opened.click("#lesson-next").text("#lesson-words [data-figure=clusters]") == "2"
        opened.button("All lessons").click()
        assert "holds data from birds.csv" in opened.one("li").text


def test_a_teacher_s_lesson_uses_her_table_whatever_file_the_tab_has(page, tmp_path):
    server = Server(own=read_lessons(write_lessons(tmp_path)))
    (tmp_path / "mine.csv").write_text("a,b,c\n" + "".join(f"{row % 7},{row % 5},{row % 3}\n" for row in range(30)))
    try:
        student = Page(page.browser, server.url).display(still=True).open(lesson="birds", stop=2)
        shown, link = numbers(student), student.driver.current_url
        assert shown[0][0] == "There are 2."
        student.upload(tmp_path / "mine.csv").press("Lessons").press("1. Birds")
        assert numbers(student.click("#lesson-next")) == shown
        assert numbers(student.follow(link)) == shown
    finally:
        page.leave()
        server.stop()


def test_a_film_shows_the_points_gathering_and_any_chart_is_a_picture(page):
    page.display(still=True).open(sample="blobs", method="kernel", blurring=1, steps=3, trails=0, landscape="off")
    with Image.open(page.export("GIF")) as film:
        frames = [np.asarray(frame.convert("HSV")) for frame in ImageSequence.Iterator(film)]
    vivid = [(frame[..., 1] > 150).sum() for frame in frames]
    assert len(frames) > 20
    assert vivid[0] > 3 * vivid[-1] > 0
    assert (frames[0][0, 0, 1:] == [0, 255]).all()
    video = page.export("Video").read_bytes()
    assert video[4:8] == b"ftyp" or video.startswith(b"\x1a\x45\xdf\xa3")
    assert "Silhouette" in "".join(ElementTree.parse(page.export("SVG", chart="scores")).getroot().itertext())
