"""The picture, the controls, the address, the shared link and a lesson's words agree after a detour."""

import io
from pathlib import Path

import pytest
import zxingcpp
from PIL import Image
from selenium.webdriver import Keys

from tests.browser.driver import Page, Server, link_in
from tests.browser.state.rules import query_of

SMALL = {"sample": "blobs", "size": 80, "panel": "table"}
ANSWERED = "return performance.getEntriesByType('resource').filter(({name}) => name.endsWith('feed/explore')).length"


def story(page, field):
    return page.text("#headline"), page.text("#legend"), page.value(field), page.query


def test_a_reply_that_arrives_after_cancel_is_not_drawn(page, gate):
    before = story(page.open(**SMALL), "bandwidth")
    page.js("performance.clearResourceTimings()")
    with gate("explore") as held:
        page.type("bandwidth", 23.15, settle=False).wait(held.is_set)
        page.press("Cancel")
    page.wait(lambda: page.js(ANSWERED) >= 3)  # "working", the cancellation, and the late reply
    assert story(page.settle(), "bandwidth") == before
    assert page.type("bandwidth", 23.15).text("#headline").startswith("1 cluster")


def test_a_refusal_on_the_heels_of_a_change_leaves_one_run_under_its_own_k(page, gate):
    page.open(**SMALL, method="neighbours", k=5)
    with gate("explore") as held:
        page.type("k", 70, settle=False).wait(held.is_set)
        page.type("k", 2000, settle=False)
    assert "80" in page.settle().message
    after = story(page, "k")
    assert after == story(page.reload(), "k")


def test_the_address_follows_on_after_a_link_that_was_refused_or_cancelled(page, gate):
    with gate("explore") as held:
        page.driver.get(page.url)
        page.wait(held.is_set)
        assert not page.all(".feed-action")  # there is nothing to go back to
    assert page.open(sample="broken_ring", k=900).message
    assert page.choose("sample", "iris").query["sample"] == "iris"
    with gate("explore") as held:
        page.driver.get(f"{page.url}?sample=blobs&size=80")
        page.wait(held.is_set)
        page.button("Cancel").click()
    assert "sample" not in page.settle().query
    assert page.choose("sample", "iris").reload().value("sample") == "iris"


def test_the_history_is_written_no_faster_than_webkit_allows(page):
    page.open(**SMALL, steps=3).js("""window.writes = 0;
        for (const name of ["pushState", "replaceState"]) {
          const write = history[name].bind(history);
          history[name] = (...given) => [writes++, write(...given)];
        }
        const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
        const { change } = await load("state/settings");
        for (let count = 0; count < 150; count++) press("ArrowRight");
        for (let count = 0; count <= 150; count++) change({trails: String(count % 2)});""")
    assert page.settle().query["trails"] == "0"
    assert page.js("return writes") < 100


def test_a_link_copied_during_play_has_the_step_on_screen(page):
    name, message = page.open(**SMALL, steps=8, step=0).js("""
        const timeline = (await load("canvas/player")).timelineNamed("steps");
        document.querySelector(".main .play").click();
        while (timeline.position < 1.6) await new Promise(requestAnimationFrame);
        document.getElementById("copy-link").click();
        return ["#steps-frame", "#message p"].map((selector) => document.querySelector(selector).textContent);""")
    assert name.split()[1] == query_of(link_in(message))["step"] != "0"


def test_the_qr_code_decodes_to_the_step_on_screen(browser):
    server = Server(address="http://example.org:8050")
    page = Page(browser, server.url).display(still=True)

    def decoded():
        page.wait(
            lambda: page.js("const image = document.getElementById('qr-code'); return image.src && image.complete")
        )
        return zxingcpp.read_barcode(Image.open(io.BytesIO(page.one("#qr-code").screenshot_as_png))).text

    try:
        page.open(**SMALL, present=1).scrub(2).press("QR code")
        assert decoded() == "http://example.org:8050/?v=1&sample=blobs&size=80&panel=table&step=2"
        page.scrub(1)
        assert query_of(decoded())["step"] == "1"
        page.js("(await load('state/settings')).change({strokes: `outlier_1${'_0.12345'.repeat(300)}`})")
        assert page.settle().all("#qr-too-long")
        assert not page.all("#qr-code")
    finally:
        page.leave()
        server.stop()


def test_the_controls_say_what_is_used(page):
    slider = lambda: page.one('[type="range"][name="bandwidth"]').get_property("value")  # noqa: E731
    place = page.open(**SMALL, bandwidth=0.3) and slider()
    page.type("bandwidth", 2).type("bandwidth", "0,3")
    assert (slider(), page.value("bandwidth"), page.query["bandwidth"]) == (place, "0.3", "0.3")

    page.choose("method", "neighbours").type("k", 17).type("size", 60)
    assert page.value("k") == "17"

    page.press("More").press("Place a sink").choose("method", "auto").point_at((0, 0))
    assert not page.query.keys() & {"tool", "sinks"}
    assert not page.all(".tools")


def test_a_second_export_waits_for_a_slow_first_one(page, gate):
    folder = Path(page.browser.download_path)
    page.open(sample="iris", panel="table").export("Python script")
    with gate("export") as held:
        for label in ("Modes", "Paths"):
            page.button("Export").click()
            page.button(label).click()
            page.wait(held.is_set)
        assert "1 more" in page.text("#export-feed .feed-message")
    page.wait(lambda: {"iris-modes.csv", "iris-paths.csv"} <= {path.name for path in folder.iterdir()})


def has_strayed(page):
    assert bool(page.all("#lesson-strayed")) != bool(page.all("#lesson-words"))
    return bool(page.all("#lesson-strayed"))


def test_a_lessons_words_stand_at_their_own_step_only(page):
    words = page.display(still=True).open(lesson="sharpen", stop=2).text("#lesson-words")
    assert page.requests_during(lambda: page.keys("....")) == []
    assert has_strayed(page)
    assert not has_strayed(page.keys(",,,,"))
    assert page.keys(".").press("Restore").text("#lesson-words") == words
    assert page.text("#sharpening-frame").startswith("Step 1 ")


def test_a_lessons_words_go_with_any_change_to_what_they_quote(page):
    assert not has_strayed(page.display(still=True).open(lesson="prostate", stop=2))
    detours = [{"point": "3"}, {"cluster": "1"}, {"pair": "0_2"}, {"outcome": "0"}, {"panel": "table"}]
    for changes in (*detours, {"view": "sharpening"}):
        page.js("(await load('state/settings')).change(arguments[0])", changes)
        assert has_strayed(page.settle()), changes
        assert not has_strayed(page.press("Restore")), changes
    assert not has_strayed(page.press("Show").tick("trails"))

    assert "lesson" in page.choose("sample", "iris").message
    assert not has_strayed(page.press("Restore the lesson"))
    assert page.query["stop"] == "2"


@pytest.mark.parametrize("query", [{"step": "999"}, {"tool": "sink", "method": "auto"}])
def test_the_address_drops_what_the_page_cannot_show(page, query):
    page.open(**SMALL, **query)
    assert "tool" not in page.query
    assert page.query.get("step", page.text("#steps-frame").split()[1]) == page.text("#steps-frame").split()[1]


def test_space_plays_after_a_click_and_presses_a_button_that_the_keyboard_reached(page):
    page.display(still=True).open(**SMALL, steps=2, lesson="noise")
    page.js("document.querySelector('.main select').value = '4'")
    for label in ("Draw", "Present", "Next"):
        before = page.press(label).scrub(0).query
        after = page.keys(Keys.SPACE).query
        assert int(after.pop("step")) > int(before.pop("step")), label
        assert after == before
    assert "lesson" not in page.keys(Keys.TAB, Keys.SPACE).query
