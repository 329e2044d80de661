import numpy as np
import pytest
from scipy import stats
from selenium.webdriver import Keys
from sklearn import metrics

from meanshift_lab import core, data

# Tables 1 and 2 of Wang, Qiu and Wu (2016), with the clusters in order of size.
SIZES_AND_MEDIANS = [
    [32, 1.11, 3.78, 1.62, -1.39],
    [19, 1.61, 3.62, -1.39, -0.60],
    [18, 2.03, 3.75, 1.42, 1.40],
    [17, -0.45, 3.27, -1.39, -1.39],
    [11, 2.83, 3.58, -1.39, 2.17],
]
SEPARATIONS = ["0.36", "0.03", "0.38", "0.44", "0.22", "-0.08", "-0.01", "0.37", "0.14", "0.44"]


def matrix(page):
    return np.array(page.figure("separation")["data"][0]["text"])


def test_prostate_shows_the_papers_tables(page):
    page.open(sample="prostate", panel="clusters")
    shown = np.array(page.rows("#medians"), dtype=float)
    header = [cell.text for cell in page.all("#medians thead th")]
    in_the_papers_order = [header.index(name) for name in ("Size", *data.SAMPLES["prostate"].columns)]
    np.testing.assert_allclose(shown[:, in_the_papers_order], SIZES_AND_MEDIANS, atol=0.005)
    assert matrix(page)[np.triu_indices(5, 1)].tolist() == SEPARATIONS

    frame = data.load_sample("prostate").frame
    groups = frame.groupby(core.clues(frame[list(data.SAMPLES["prostate"].columns)]).labels)["lpsa"]
    assert f"= {stats.kruskal(*(values for _, values in groups)).statistic:.1f}," in page.text("#outcome-result")
    boxes = [trace["median"][0] for trace in page.figure("outcome")["data"] if trace["type"] == "box"]
    assert boxes == pytest.approx(list(groups.median()))
    page.choose("outcome", list(frame).index("lcavol"))
    assert "this column was clustered" in page.text("#outcome-result")


def test_fifteen_neighbours_give_six_clusters_of_which_two_overlap(page):
    page.open(sample="prostate", panel="clusters", method="neighbours", k=15, statistic="median", blurring=1)
    assert len(page.rows("#medians")) == 6
    assert "-0.17" in matrix(page)
    assert page.text("#pair-result").endswith("overlap: their index is -0.17.")
    low, inner_high, inner_low, high = (shape["x0"] for shape in page.figure("pair")["layout"]["shapes"][:4])
    assert (inner_low - inner_high) / (high - low) == pytest.approx(-0.17, abs=0.005)


def test_a_pair_is_chosen_by_click_or_by_keyboard_and_only_its_card_is_redrawn(page):
    page.open(sample="prostate", panel="clusters")
    page.js("performance.clearResourceTimings()")
    page.point_at((0, 3), chart="separation", press=False).point_at((0, 3), chart="separation")
    assert page.text("#pair-result") == "Clusters 0 and 3 have a gap between them: their index is 0.38."
    page.one("#pair-select").send_keys(Keys.HOME)
    assert page.settle().text("#pair-result") == "Clusters 1 and 3 overlap: their index is -0.08."
    asked = page.js("return performance.getEntriesByType('resource').map(({name}) => name)")
    assert {address.rpartition("/")[2] for address in asked if "/feed/" in address} == {"pair"}


def test_known_labels_are_compared_and_one_cluster_has_no_pairs(page):
    page.open(sample="iris", panel="clusters")
    table = np.array([row[1:] for row in page.rows("#confusion")], dtype=int)
    known, labels = (each.ravel().repeat(table.ravel()) for each in np.indices(table.shape))
    assert table.sum(axis=1).tolist() == [50, 50, 50]
    assert table.sum(axis=0).tolist() == [int(row[1]) for row in page.rows("#medians")]
    (_, only_labels), (only_known, both) = metrics.pair_confusion_matrix(known, labels)
    expected = [
        metrics.adjusted_rand_score(known, labels),
        metrics.rand_score(known, labels),
        metrics.fowlkes_mallows_score(known, labels),
        both / (both + only_known + only_labels),
    ]
    assert [float(value) for _, value in page.rows("#indices")] == pytest.approx(expected, abs=0.005)
    page.choose("statistic", "mean").type("k", 149)
    assert "With one cluster" in page.text("#medians")
    assert not page.all('#pair, #silhouettes, [data-status="failed"]')
