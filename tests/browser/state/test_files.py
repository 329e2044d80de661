"""A file's settings are its own, and a tab keeps its file until the user replaces it."""

import pandas as pd
import pytest

from meanshift_lab.components.model import Request, ServerState, Settings, Upload, clustering
from meanshift_lab.components.views.explore import summary
from tests.browser.driver import Page, Server
from tests.datasets import blobs


def saved(path, centres):
    points, truth = blobs([60] * len(centres), centres, seed=1)
    frame = pd.DataFrame(points.round(2)).add_prefix(f"{path.stem} ").assign(kind=[f"kind {each}" for each in truth])
    frame.to_csv(path, index=False)
    return path


@pytest.fixture
def first(tmp_path):
    return saved(tmp_path / "first.csv", [[0, 0], [14, 0], [28, 0]])


@pytest.fixture
def second(tmp_path):
    """Only its second column parts its two clusters."""
    return saved(tmp_path / "second.csv", [[0, 0], [0, 14]])


class Restartable(Page):
    def __init__(self, browser, **options):
        self.server, self.options = Server(**options), options
        super().__init__(browser, self.server.url)

    def restart(self):
        self.server.stop()
        self.server = Server(self.server.port, **self.options)
        return self

    def __enter__(self):
        return self.display(still=True)

    def __exit__(self, *_):
        self.leave().server.stop()


def with_one_column(page):
    return page.press("Columns and scaling").tick("columns", 1).choose("labels", 2)


def is_clustered_afresh(page, path):
    lab = ServerState(opened={"id": Upload(path.name, path.read_bytes())})
    headline = summary.headline(clustering(Request(lab, Settings.parse({"sample": "upload"}), "id")))
    return page.text("#headline") == headline and not page.query.keys() & {"columns", "labels"}


def test_a_file_survives_a_link_within_the_page_and_leaves_nothing_to_the_next(page, first, second):
    with_one_column(page.open(sample="iris", panel="table").upload(first)).press("See how the file was read")
    assert (page.message, page.js("return location.hash")) == ("", "")
    assert page.reload().text('[name="sample"] :checked') == "first.csv"
    assert (page.message, page.query["columns"]) == ("", "0")
    assert is_clustered_afresh(page.upload(second), second)


def test_after_a_restart_only_the_same_file_gets_its_settings_back(browser, first, second):
    with Restartable(browser) as page:
        with_one_column(page.open(sample="iris", panel="table").upload(first))
        assert "restarted" in page.restart().reload().message
        assert "sample" not in page.query
        assert is_clustered_afresh(page.upload(second), second)
        assert "not the file" in page.message
        assert page.upload(first).query["columns"] == "0"
        for _ in range(2):
            page.driver.back()
        page.wait(lambda: "sample" not in page.query)
        assert page.settle().message == ""


def test_the_command_lines_file_outlasts_a_restart_and_never_stands_in_for_an_upload(browser, first, second):
    with Restartable(browser, opened=Upload("first.csv", first.read_bytes())) as page:
        page.open().choose("panel", "table").restart().choose("method", "kernel")
        assert (page.message, page.reload().message, page.query["method"]) == ("", "", "kernel")
        page.upload(second).press("See how the file was read").reload()
        assert page.export("Your table with clusters (CSV)").name == "second-clusters.csv"


def test_hover_works_again_after_a_restart_or_says_why_not(browser, first):
    with Restartable(browser) as page:
        script = """const chart = document.querySelector("[data-chart=stage]");
            const { mark, paths, count } = (await load("canvas/overlay")).overlayOf(chart).points;
            return [0, 1].map((axis) => mark.origin[axis] + paths[axis * count]);"""
        page.open(sample="blobs", size=40, step=0, panel="table").restart().point_at(page.js(script), press=False)
        page.wait(lambda: page.text(".tooltip").startswith("Row"))
        page.upload(first).scrub(0).restart().point_at(page.js(script), press=False)
        page.wait(lambda: "restarted" in page.message)


def test_a_workbook_keeps_its_sheet_columns_and_answers_over_a_detour(page, first, second, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for path in (second, first):
            pd.read_csv(path).to_excel(book, sheet_name=path.stem, index=False)
    page.open(sample="iris", panel="table").upload(tmp_path / "book.xlsx").choose("sheet", 1).choose("header", 1)
    before, headline = with_one_column(page).query, page.text("#headline")
    assert before.keys() >= {"sheet", "header", "columns", "labels"}
    page.choose("sample", "iris").reload().choose("sample", "upload")
    assert page.query == before
    assert page.text("#headline") == headline


def test_columns_that_are_still_listed_cannot_be_chosen_for_the_next_file(page, first, second, gate):
    page.open(sample="iris", panel="table").upload(first).press("Columns and scaling")
    with gate("explore") as held:
        page.driver.find_element("id", "file-picker").send_keys(str(second))
        page.wait(held.is_set)
        page.one('[name="columns"][value="1"]').click()
        page.button("Pin").click()
    assert is_clustered_afresh(page.settle(), second)
    assert "pinned" not in page.query
