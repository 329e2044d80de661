"""What a newcomer, a lecturer and a student on a phone see first."""

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from meanshift_lab.components.model import PANELS

RECORD = """
const timeline = (await load("canvas/player")).timelineNamed(arguments[0]);
window.framesSeen = new Set();
timeline.listeners.add(() => timeline.motion?.plays && framesSeen.add(Math.round(timeline.position)));
"""
CUT_OFF = """return [...document.querySelectorAll(".table")]
    .filter((each) => each.checkVisibility() && each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.ariaLabel)"""


def in_view(page, *selectors):
    """Whether each is inside the window, with nothing over the middle of its lower edge."""
    script = """const {left, right, top, bottom} = arguments[0].getBoundingClientRect();
        return top >= 0 && arguments[0].contains(document.elementFromPoint((left + right) / 2, bottom - 2))"""
    return all(page.js(script, page.one(selector)) for selector in selectors)


def charted(page):
    return [note["text"].split("</b>")[0][3:] for note in page.figure("scores")["layout"]["annotations"]]


def test_the_first_load_plays_once_and_leaves_the_address_alone(page):
    page.display(1440, 900).leave().driver.get(page.url)
    page.one('.main .play[aria-pressed="true"]')
    assert page.settle().text("#steps-frame") == "Step 5 of 5"
    assert page.driver.current_url == page.url
    assert in_view(page, "#welcome", "#value-silhouette", "#trail-result")
    assert charted(page) == ["Entropy", "CH", "Silhouette"]
    assert len(page.figure("scores")["data"]) == 3
    assert charted(page.press("More scores"))[3:] == ["Groups", "Adj. Rand"]
    assert len(charted(page.press("Fewer scores"))) == 3
    assert page.press("Start the first lesson").text("#lesson-title").startswith("How one point climbs")


def test_a_stop_hides_the_answer_and_the_next_plays_up_to_it(page):
    page.open(lesson="ring").js(RECORD, "steps")
    assert not page.all("#headline, #explanation, #data-note, .scores, #panels")
    assert "dots" not in [mark["kind"] for mark in page.figure("stage")["layout"]["meta"]["marks"]]
    assert page.keys(Keys.PAGE_DOWN).one("#headline").text.startswith("10 clusters")
    assert page.js("return framesSeen.has(0) && framesSeen.size > 2")
    assert (charted(page), page.text("#steps-frame")) == (["Adj. Rand"], "Step 6 of 6")
    assert page.all("#lesson-words")

    page.display(still=True).js("framesSeen.clear()")
    assert page.keys(Keys.PAGE_DOWN).text("#headline").startswith("4 clusters")
    assert page.js("return framesSeen.size") == 0


def test_a_lessons_link_from_before_it_named_its_scores_keeps_its_words(page):
    page.open(sample="broken_ring", method="neighbours", statistic="median", blurring=1, k=100, lesson="ring", stop=2)
    assert page.one("#value-ari").text in page.one("#lesson-words").text


def test_present_takes_the_full_screen_and_fits_a_short_one(page):
    page.display(1366, 635, still=True).open(lesson="ring", stop=2).press("Present")
    page.wait(lambda: page.js("return Boolean(document.fullscreenElement)"))
    assert in_view(page, "#lesson-words", "#steps-frame", "#value-ari")
    page.js("await document.exitFullscreen()")
    page.wait(lambda: "present" not in page.query)


def test_a_presenter_varies_k_and_the_clicker_still_turns_the_stops(page):
    page.display(1366, 635, still=True).open(lesson="ring", stop=2, present=1)
    assert page.one('[data-chart="stage"]').rect["height"] > 400
    assert in_view(page, '[type="range"][name="k"]', '[name="view"][value="explore"]')
    assert page.click('[type="range"][name="k"]').query["k"] != "100"
    assert page.keys(Keys.RIGHT).text("#lesson-title").endswith("3 of 5")


def test_outside_a_lesson_a_clicker_steps_the_timeline(page):
    page.display(still=True).open(view="sharpening", present=1).keys(Keys.PAGE_DOWN, Keys.PAGE_DOWN, Keys.PAGE_UP)
    assert page.query["step"] == "1"


def test_a_phone_has_the_control_with_the_picture_and_whole_tables(page):
    page.display(390, 664, still=True).open()
    assert in_view(page, '[data-chart="stage"]', ".main .play", '[type="range"][name="bandwidth"]')
    assert in_view(page, '#shortcuts [name="sample"]', '#shortcuts [name="method"]')
    Select(page.one('#shortcuts [name="method"]')).select_by_value("neighbours")
    assert in_view(page.settle(), '[data-chart="stage"]', '[type="range"][name="k"]')
    page.choose("sample", "iris")
    for panel in PANELS:
        assert page.click(f'[name="panel"][value="{panel}"]').js(CUT_OFF) == []
    assert page.js("return document.documentElement.scrollWidth") == 390
