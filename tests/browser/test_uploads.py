"""Users' own files, and what people do to a page."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

from meanshift_lab import core, data
from meanshift_lab.components.model.request import Upload
from meanshift_lab.components.views.explore import summary
from tests.browser.driver import Page, Server, start_browser
from tests.datasets import blobs


def saved_blobs(path, count, scale=1.0):
    points, _ = blobs([60] * count, [[0, 0], [12, 0], [0, 12], [12, 12]][:count], seed=count)
    pd.DataFrame(scale * points, columns=["width", "height"]).to_csv(path, index=False)
    return path


def test_a_file_is_clustered_by_auto_and_is_active_again_when_uploaded_again(page, tmp_path):
    path = saved_blobs(tmp_path / "three.csv", 3)
    assert page.open().upload(path).text("#headline").startswith("3 clusters")
    assert page.one('button[name="method"][aria-pressed="true"]').text == "Auto"
    assert page.choose("sample", "two_normals").text("#headline").startswith("2 clusters")
    assert page.upload(path).text("#headline").startswith("3 clusters")
    assert page.text('select[name="sample"] :checked') == "three.csv"
    page.press("Columns and scaling").tick("columns", 1)
    assert page.text("#headline").startswith("2 clusters")
    assert "180 rows in 1 of 2 numeric columns" in page.text("#data-note")


def test_a_bad_file_gets_its_cause_and_the_earlier_data_stay(page, tmp_path):
    page.open().upload(saved_blobs(tmp_path / "three.csv", 3))
    bad = {
        "empty": b"",
        "picture": b"\x89PNG\r\n\x1a\n" + bytes(200),
        "damaged": b"PK\x03\x04" + bytes(200),
        "number": b"name,town\nAnn,Leeds\nBo,York\nCy,Bath\n",
        "at least 2": b"x,y\n1,2\n",
    }
    for cause, content in bad.items():
        (tmp_path / "bad.csv").write_bytes(content)
        assert cause in page.upload(tmp_path / "bad.csv").message
        assert page.text("#headline").startswith("3 clusters")
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(data.MAX_BYTES + 1)
    assert page.upload(tmp_path / "huge.csv").message.startswith("The file is over the limit of 200 MB.")
    assert len(pd.read_csv(page.export("Your table with clusters (CSV)"))) == 180


def test_another_file_of_the_same_name_leaves_nothing_of_the_first(page, tmp_path):
    page.open().upload(saved_blobs(tmp_path / "same.csv", 4)).press("Pin").choose("method", "kernel").type(
        "bandwidth", 2
    )
    page.upload(saved_blobs(tmp_path / "same.csv", 2))
    assert page.text("#headline").startswith("2 clusters")
    assert page.press("More scores").text("#value-groups") == "2"
    assert not page.all('[data-chart="pinned-stage"]')
    assert pd.read_csv(page.export("Modes"))["size"].tolist() == [60, 60]


def test_only_the_new_steps_play_after_a_shorter_run(page):
    page.open(steps=30).scrub(20).press("More").type("steps", 4)
    page.js("""window.seen = new Set();
        const timeline = (await load("canvas/player")).timelineNamed("steps");
        timeline.listeners.add(() => seen.add(document.getElementById("steps-frame").innerText));
        document.querySelector(".timeline.main select").value = "2";""")
    page.click(".main .play")
    seen = page.js("return [...seen]")
    assert set(seen) <= {f"Step {step} of 4" for step in range(5)}
    assert (seen[0], seen[-1]) == ("Step 0 of 4", "Step 4 of 4")


def test_the_last_of_quick_changes_wins_everywhere(page):
    page.open(sample="blobs", seed=77)
    for bandwidth in (1, 20, 1):
        page.type("bandwidth", bandwidth, settle=False)
    points = data.load_sample("blobs", seed=77).frame[["x", "y"]]
    run = core.mean_shift(points, bandwidth=1)
    assert page.settle().text("#headline") == f"{summary.found(run)} · converged in {run.n_steps} steps"
    assert page.press("More scores").text("#value-groups") == str(len(run.modes))
    modes = next(mark for mark in page.figure("stage")["layout"]["meta"]["marks"] if mark["kind"] == "dots")
    assert modes["x"] == pytest.approx(run.modes[:, 0])
    assert pd.read_csv(page.export("Your table with clusters (CSV)"))["cluster"].tolist() == run.labels.tolist()


def test_zoom_survives_scrubbing_and_settings_and_resets_for_new_data(page, tmp_path):
    width = lambda: np.ptp(page.figure("stage")["layout"]["xaxis"]["range"])  # noqa: E731
    page.open().upload(saved_blobs(tmp_path / "small.csv", 4))
    whole = width()
    ActionChains(page.driver).scroll_from_origin(ScrollOrigin.from_element(page.one("#stage")), 0, -300).perform()
    page.wait(lambda: page.figure("stage")["layout"]["xaxis"].get("autorange") is False)
    zoomed = width()
    assert zoomed < 0.95 * whole
    page.scrub(1).choose("method", "kernel")
    assert width() == pytest.approx(zoomed, rel=0.04)
    page.upload(saved_blobs(tmp_path / "large.csv", 4, scale=1000))
    assert width() == pytest.approx(1000 * whole, rel=0.05)


def test_a_typed_bandwidth_is_used_and_a_bad_one_gets_a_message(page):
    run = core.mean_shift(data.load_sample("noise").frame, bandwidth=0.037, blurring=True)
    headline = page.open(sample="noise", panel="table").type("bandwidth", "0.037").text("#headline")
    assert headline.startswith(summary.found(run))
    for text, cause in (("", "is empty"), ("-1", "above 0"), ("wide", "“wide”"), ("1,500", "1500 or 1.500")):
        assert cause in page.type("bandwidth", text).message
        assert (page.text("#headline"), page.value("bandwidth")) == (headline, "0.037")
    assert page.type("bandwidth", "0,05").message == ""


def test_everything_is_drawn_without_webgl(server, tmp_path):
    with start_browser(tmp_path, "--disable-3d-apis") as browser:
        page = Page(browser, server.url).display().open(step=0)
        assert page.js("return document.createElement('canvas').getContext('webgl')") is None
        points = data.load_sample("two_normals").frame[["x", "y"]].to_numpy()
        assert min(opacity for *_, opacity in page.colours_at(points)) > 100
        assert page.all("#scores .js-line")
        assert "WebGL" not in page.text("#page")
        assert page.errors() == []


def test_column_names_stay_text(page, tmp_path):
    values = np.random.default_rng(0).normal(size=(40, 5)).round(3)
    path = tmp_path / "<img src=x>.csv"
    np.savetxt(path, values, "%.3f", ",", header="<b>x</b>,a.b,=1+1,x,x", comments="")
    page.open().upload(path).press("Columns and scaling").press("Show").choose("x", 0)
    assert page.text("#column-list").split("\n") == ["<b>x</b>", "a.b", "=1+1", "x", "x (2)"]
    assert page.one("#stage .xtitle").get_attribute("textContent") == "<b>x</b>"
    exported = page.export("Your table with clusters (Excel)")
    assert re.fullmatch(r"[\w.-]+", exported.name)
    header = openpyxl.load_workbook(exported).active[1]
    assert [(cell.value, cell.data_type) for cell in header[:5]] == [
        (name, "s") for name in ("<b>x</b>", "a.b", "=1+1", "x", "x")
    ]
    assert ",=1+1" not in page.export("Modes").read_text(encoding="utf-8")


def drop(page, name, text):
    page.js(
        """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[1]], arguments[0]));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));""",
        name,
        text,
    )
    page.wait(lambda: page.value("sample") == "upload")
    return page.settle()


def test_raw_penguins_are_clustered_on_their_measurements_when_dropped(page, shared):
    drop(page.open(), "penguins_raw.csv", (shared / "tables" / "penguins_raw.csv").read_text())
    page.press("Columns and scaling")
    chosen = [box.find_element("xpath", "../..").text for box in page.all("#column-list input:checked")]
    body = ["Culmen Length (mm)", "Culmen Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"]
    assert chosen == [*body, "Delta 15 N (o/oo)", "Delta 13 C (o/oo)"]
    assert len(pd.read_csv(page.export("Your table with clusters (CSV)"))) == 344
    page.tick("columns", 14).tick("columns", 15)
    assert "standardised" in page.text("#data-note")
    assert "2 rows left out" in page.text("#data-note")
    exported = pd.read_csv(page.export("Your table with clusters (CSV)"))
    assert (len(exported), exported["cluster"].isna().sum()) == (344, 2)
    assert (
        exported.dropna(subset="cluster").groupby("Species")["cluster"].agg(lambda each: each.mode()[0]).nunique() >= 2
    )


def test_pasted_cells_are_read_and_odd_ones_are_named(page):
    rows = [f"{1 + index / 100:.2f}\t{5 + index % 7 / 10}" for index in range(30)]
    rows[11] = "1.11\t5.2?"
    page.open().js(
        """const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", arguments[0]);
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));""",
        "\n".join(["mass\tspan", *rows]),
    )
    page.wait(lambda: page.value("sample") == "upload")
    page.settle().press("See how the file was read")
    assert "“5.2?” in row 12" in page.text("#table-preview")
    assert page.rows("#table-preview")[:2] == [["Type", "number", "number"], ["Gaps", "0", "1"]]


def test_an_ambiguous_file_is_settled_by_its_user(page, tmp_path):
    (tmp_path / "doubt.txt").write_text(
        "a\tb\n" + "".join(f"{row},{100 + 7 * row}\t{row + 2},{300 + row}\n" for row in range(1, 20))
    )
    assert "1,107" in page.open(panel="table").upload(tmp_path / "doubt.txt").message
    assert page.text("#headline").startswith("2 clusters")
    page.click("#message button").choose("panel", "table")
    assert page.rows("#table-preview")[3][1] == {",": "1.107", ".": "1107"}[page.query["decimal"]]


def test_a_workbooks_sheet_can_be_chosen_without_naming_it_in_the_link(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, count in (("Spring", 2), ("Autumn", 3)):
            pd.read_csv(saved_blobs(tmp_path / "sheet.csv", count)).to_excel(book, sheet_name=name, index=False)
    assert page.open().upload(tmp_path / "book.xlsx").text("#headline").startswith("2 clusters")
    assert page.choose("sheet", 1).text("#headline").startswith("3 clusters")
    assert not re.search("Autumn|book|width", page.driver.current_url)


def test_two_tabs_keep_their_own_data_and_a_link_asks_for_the_file(page, tmp_path):
    path = saved_blobs(tmp_path / "four.csv", 4)
    page.open().upload(path).choose("method", "kernel").type("bandwidth", 2.5).scrub(1)
    link, first = page.driver.current_url, page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    try:
        assert "Choose the file" in page.display().follow(link).message
        assert "four.csv" not in page.text('select[name="sample"]')
        page.driver.refresh()
        assert "Choose the file" in page.settle().message
        assert page.upload(path).text("#headline").startswith("4 clusters")
        assert (page.value("bandwidth"), page.text("#value-step")) == ("2.5", "Step 1")
        assert page.upload(saved_blobs(tmp_path / "three.csv", 3)).text("#headline").startswith("3 clusters")
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)
    page.driver.refresh()
    assert page.settle().text("#headline").startswith("4 clusters")


def test_a_restarted_server_gives_a_message_and_a_way_back(browser, tmp_path):
    server = Server()
    page = Page(browser, server.url).display().open().upload(path := saved_blobs(tmp_path / "three.csv", 3))
    server.stop()
    page.button("Kernel").click()
    page.wait(lambda: "cannot be reached" in page.message)
    assert page.text("#headline").startswith("3 clusters")
    server = Server(server.port)
    try:
        page.wait(lambda: "restarted" in page.message)
        assert page.settle().upload(path).text("#headline").startswith("3 clusters")
        assert page.query["method"] == "kernel"
    finally:
        browser.driver.get("about:blank")
        server.stop()


def test_a_file_from_the_command_line_is_open_under_a_path_prefix(browser, tmp_path):
    opened = Upload("four.csv", saved_blobs(tmp_path / "four.csv", 4).read_bytes())
    server = Server(opened=opened, address="https://example.org/courses/lab/")
    try:
        page = Page(browser, server.url).display()
        page.errors()
        assert page.open().text("#headline").startswith("4 clusters")
        assert page.upload(saved_blobs(tmp_path / "three.csv", 3)).text("#headline").startswith("3 clusters")
        assert len(pd.read_csv(page.export("Modes"))) == 3
        assert "https://example.org/courses/lab/?v=1&sample=upload" in page.press("Copy link").message
        page.press("Present").press("QR code")
        assert page.wait(lambda: page.one("#qr-code").get_property("naturalWidth"))
        assert page.errors() == []
    finally:
        browser.driver.get("about:blank")
        server.stop()
