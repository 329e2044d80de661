"""An analyst's whole job in the browser: naming clusters, keeping the work and labelling another file."""

import shutil

import pandas as pd
import pytest
from selenium.webdriver import Keys

from meanshift_lab.components.application import open_file
from tests.browser.state.test_files import Restartable
from tests.customers import INCOME, SPENDING, customers

NAMES = ["Average", "<b>Big</b> & =spenders", "Savers"]


@pytest.fixture
def mall(tmp_path):
    customers()[0].to_csv(path := tmp_path / "mall.csv", index=False)
    return path


def boxes(page):
    return page.all("[data-rename]")


def names(page):
    return [box.get_attribute("value") for box in boxes(page)]


def label_another(page, path):
    page.driver.find_element("id", "other-picker").send_keys(str(path))
    page.wait(lambda: page.all("#new-rows-feed"))
    return page.settle()


def test_from_upload_through_naming_saving_and_a_restart_to_a_labelled_second_file(browser, mall, tmp_path):
    new, truth = customers((9, 8, 7, 6, 5), seed=1)
    new.loc[0, INCOME] = 300
    new.iloc[:, ::-1].to_csv(tmp_path / "next.csv", index=False)
    new.drop(columns=SPENDING).to_csv(tmp_path / "short.csv", index=False)
    with Restartable(browser) as page:
        page.open(sample="iris", panel="stability").upload(mall).press("Columns and scaling").tick("columns", 2)
        assert page.query["panel"] == "clusters"
        assert "45 rows: high " in page.text("#descriptions")

        # Each name is begun before the page has answered the one before.
        boxes(page)[0].click()
        page.keys(NAMES[0], Keys.TAB, NAMES[1], Keys.TAB, NAMES[2][:3]).keys(NAMES[2][3:])
        project = shutil.copy(page.download(page.one('#panels [data-export="project"]')), tmp_path)
        assert names(page.settle()) == [*NAMES, "", ""]
        assert f"1 · {NAMES[1]}: 45" in page.text("#legend")
        assert "Average" not in page.driver.current_url + page.press("Copy link").message
        labelled = page.export("Your table with clusters (CSV)").read_bytes()

        assert "restarted" in page.restart().reload().message
        assert names(page.upload(project)) == [*NAMES, "", ""]
        assert page.message == ""
        assert names(page.open(sample="iris").upload(project)) == [*NAMES, "", ""]
        assert page.export("Your table with clusters (CSV)").read_bytes() == labelled

        assert f"lacks the column “{SPENDING}”" in label_another(page, tmp_path / "short.csv").text("#new-rows-feed")
        label_another(page, tmp_path / "next.csv").wait(lambda: page.all("#new-result"))
        assert page.settle().text("#new-result") == "35 rows of next.csv labelled. 1 is far from every cluster."
        assert all(opacity == 255 for *_, opacity in page.colours_at(new[[INCOME, SPENDING]][1:9].to_numpy()))
        assert "other" not in page.query
        written = pd.read_csv(page.download(page.button("Export the new rows")))
        assert written["cluster"][1:].tolist() == truth[1:].tolist()
        assert written["cluster_name"][9] == NAMES[1]
        assert written["far"].tolist() == [1] + [0] * 34


def test_names_outlast_a_reload_a_detour_and_going_back(page, mall):
    page.open(sample="iris", panel="table").upload(mall).choose("panel", "clusters")
    boxes(page)[0].send_keys("Mine", Keys.ENTER)
    assert names(page.settle().reload())[0] == "Mine"
    assert "Mine" not in names(page.choose("sample", "iris"))
    assert names(page.choose("sample", "upload"))[0] == "Mine"
    page.driver.back(), page.driver.back(), page.wait(lambda: page.query["sample"] == "upload")
    assert names(page.settle())[0] == "Mine"


def test_a_name_follows_a_border_that_moves_and_can_then_be_cleared(page):
    page.open(sample="iris", method="kmeans", centres=3, panel="clusters")
    boxes(page)[0].send_keys("Mine", Keys.ENTER)
    key = boxes(page.settle())[0].get_attribute("data-rename")
    page.js("(await load('state/settings')).change({columns: '1,2,3'})")
    box = boxes(page.settle())[names(page).index("Mine")]
    assert box.get_attribute("data-rename") != key
    box.send_keys(*[Keys.BACKSPACE] * 4, Keys.ENTER)
    assert "Mine" not in "".join([*names(page.settle()), page.text("#legend")])


@pytest.mark.parametrize(("width", "height", "n_in_view"), [(1440, 900, 5), (1366, 768, 3)])
def test_an_upload_shows_its_sentences_without_scrolling(page, mall, width, height, n_in_view):
    page.display(width, height).open(sample="iris").upload(mall).press("Columns and scaling").tick("columns", 2)
    last = page.all("#descriptions li")[n_in_view - 1].rect
    assert last["y"] + last["height"] <= height


def test_a_file_dropped_on_the_panel_holds_new_rows_and_one_dropped_elsewhere_is_opened(page):
    drop = """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["x,y\\n0.5,0.25\\n1.5,0.75\\n90.5,1.25\\n"], "few.csv"));
        document.querySelector(arguments[0]).dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));"""
    page.open(sample="blobs", size=100, panel="new_rows").js(drop, "#new_rows-holder .hint")
    page.wait(lambda: page.text("#new-result").startswith("3 rows of few.csv labelled."))
    assert page.settle().reload().text("#new-result").startswith("3 rows")
    page.js(drop, "#headline")
    page.wait(lambda: page.query["sample"] == "upload")
    assert page.settle().query["panel"] == "clusters"


def test_a_project_on_the_command_line_opens_with_labels_that_no_method_gives(browser, request):
    project = request.config.rootpath / "tests/components/analysis/version-1.mslab"
    with Restartable(browser, opened=open_file(project)) as page:
        assert names(page.open()) == ["Shallow", "=Deep <ü>"]
        assert page.text("#headline") == "2 clusters · as saved"
        assert not any(names(page.press("Cluster afresh")))
        assert "as saved" not in page.text("#headline")


def test_the_report_opens_from_a_file_and_fits_the_paper(page, mall):
    report = page.open(sample="iris", panel="table").upload(mall).export("Report")
    page.display(680, 900).driver.get(report.as_uri())
    assert page.text("h1") == "Clusters in mall.csv"
    assert page.driver.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert page.driver.execute_script("return document.documentElement.scrollWidth <= innerWidth")
