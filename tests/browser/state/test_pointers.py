"""What a mouse or a finger does on the stage."""

import numpy as np
import pandas as pd
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.mouse_button import MouseButton
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from meanshift_lab import core
from tests.datasets import sample_points

SMALL = {"sample": "blobs", "size": 80, "bandwidth": 0.8, "panel": "table"}


def x_range(page):
    return page.figure("stage")["layout"]["xaxis"]["range"]


def zoom_in(page):
    whole = np.ptp(x_range(page))
    ActionChains(page.driver).scroll_from_origin(ScrollOrigin.from_element(page.one("#stage")), 0, -100).perform()
    page.wait(lambda: page.figure("stage")["layout"]["xaxis"].get("autorange") is False)
    assert np.ptp(x_range(page.settle())) < whole


def on_screen(page, place):
    box = page.js("return document.querySelector('[data-chart=stage]').getBoundingClientRect()")
    x, y = page.pixel(*place)
    return {"x": round(box["left"] + x), "y": round(box["top"] + y)}


def test_a_swipe_over_the_stage_scrolls_the_page_and_a_tap_follows_a_point(page):
    send, points = page.driver.execute_cdp_cmd, sample_points("blobs", size=80)

    def touch(*path):
        for index, place in enumerate(path):
            send("Input.dispatchTouchEvent", {"type": "touchMove" if index else "touchStart", "touchPoints": [place]})
        send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.settle()

    send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    try:
        page.display(390, 844).open(**SMALL, step=0)
        row = int(points[:, 0].argmax())
        assert touch(on_screen(page, points[row])).query["point"] == str(row)
        before, start = page.figure("stage")["layout"]["yaxis"]["range"], on_screen(page, points.mean(axis=0))
        touch(*(start | {"y": start["y"] - 20 * step} for step in range(9)))
        assert page.js("return scrollY") > 100
        assert page.figure("stage")["layout"]["yaxis"]["range"] == pytest.approx(before)
        assert page.query["point"] == str(row)
    finally:
        send("Emulation.setTouchEmulationEnabled", {"enabled": False})


def test_a_lessons_next_stop_shows_the_whole_picture(page):
    whole = x_range(page.display(still=True).open(lesson="noise"))
    zoom_in(page)
    assert x_range(page.keys(Keys.PAGE_DOWN)) == pytest.approx(whole, rel=0.02)


def test_a_double_click_resets_the_zoom_and_follows_no_point(page):
    points = sample_points("blobs", size=80)
    row = int(np.linalg.norm(points - points.mean(axis=0), axis=1).argmin())
    # A busy machine cannot be relied on to deliver two real clicks within the time of a double click.
    double_click = """const place = {clientX: arguments[0].x, clientY: arguments[0].y, bubbles: true};
        const events = [1, 2].flatMap(() => [
          new PointerEvent("pointerdown", place), new MouseEvent("mousedown", {...place, buttons: 1}),
          new PointerEvent("pointerup", place), new MouseEvent("mouseup", place)]);
        for (const event of events) document.querySelector("#stage .nsewdrag").dispatchEvent(event);"""
    whole = x_range(page.open(**SMALL, step=0))
    for is_zoomed in (False, True):
        if is_zoomed:
            zoom_in(page)
        page.js(double_click, on_screen(page, points[row]))
        assert "point" not in page.settle().query
        page.wait(lambda: x_range(page) == pytest.approx(whole, rel=0.02))
    zoom_in(page)
    assert page.point_at(points[row]).query["point"] == str(row)


def test_the_eraser_takes_only_points_that_are_seen_under_it(page):
    points = sample_points("blobs", size=80)
    mode = core.mean_shift(points, bandwidth=0.8).modes[0]
    page.display(still=True).open(**SMALL, step=2).press("Draw").choose("tool", "erase")
    assert page.text("#value-step") == "Step 0"
    page.scrub(2).point_at(mode)
    assert (page.text("#value-step"), page.query.get("strokes")) == ("Step 0", None)
    row = int(points[:, 0].argmax())
    assert page.point_at(points[row]).text("#value-step") == "Step 0"
    is_erased = pd.read_csv(page.export("Your table with clusters (CSV)"))["cluster"].isna()
    assert is_erased[row]
    assert np.linalg.norm(points[is_erased] - points[row], axis=1).max() < 1


def test_the_paste_that_follows_a_middle_click_uploads_nothing(page):
    """Firefox on a Linux desktop sends one. It does not under a driver, so the test sends it."""
    paste = """const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", ["size", 1, 2, 3, 7, 8, 9].join("\\n"));
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));"""
    actions = ActionChains(page.driver, duration=0).move_to_element(page.open(**SMALL).one("#headline"))
    actions.w3c_actions.pointer_action.click(button=MouseButton.MIDDLE)
    actions.perform()
    assert page.requests_during(lambda: page.js(paste)) == []
    assert page.settle().value("sample") == "blobs"
    page.click("#headline").js(paste)
    page.wait(lambda: page.value("sample") == "upload")
