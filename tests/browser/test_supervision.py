import re

import numpy as np
import pytest
from selenium.webdriver import Keys
from sklearn.metrics import silhouette_score

from meanshift_lab import core, data
from meanshift_lab.components.views.explore.panels.stability import CHANGES
from tests.datasets import sample_points


def trace(page, chart, name):
    return next(each for each in page.figure(chart)["data"] if each["name"] == name)


def opacity_at(page, chart, x, y):
    return page.colours_at([(x, y)], chart)[0][3]


def test_a_click_on_the_chart_loads_that_bandwidth(page):
    page.open(sample="blobs", size=150, method="auto", panel="choose")
    assert page.one('[name="sweep"][aria-pressed="true"]').text == "Bandwidth h"
    scores, counts = (trace(page, "choose-chart", name) for name in ("silhouette", "clusters"))
    bandwidth, height = scores["x"][2], scores["y"][2]
    assert opacity_at(page, "choose-chart", bandwidth, height) == 0

    page.point_at((bandwidth, height), chart="choose-chart")
    page.wait(lambda: page.query["method"] == "kernel")
    page.settle()
    assert float(page.value("bandwidth")) == bandwidth
    clusters_and_strays = re.findall(r"(\d+) (?:cluster|stray row)", page.text("#headline"))
    assert sum(map(int, clusters_and_strays)) == counts["y"][2]
    assert opacity_at(page, "choose-chart", bandwidth, height) > 0
    points, method = sample_points("blobs", 150), data.SAMPLES["blobs"].method
    labels = core.mean_shift(points, bandwidth=bandwidth, blurring=method.get("blurring", False)).labels
    assert height == pytest.approx(silhouette_score(points, labels))


def test_the_keyboard_loads_rungs_and_keeps_its_place(page):
    page.open(sample="prostate", method="clues", panel="choose")
    assert "K = 20: 5 clusters" in page.text("#choose-finding")
    page.js("arguments[0].focus()", page.button("K = 15"))
    page.keys(Keys.ENTER)
    assert page.text("#headline").startswith("6 clusters")
    current = [row for row in page.rows("#choose-table") if "(current)" in row[0]]
    assert [row[1:3] for row in current] == [["6", page.text("#value-silhouette")]]

    page.keys(Keys.TAB, Keys.ENTER)
    assert page.text("#headline").startswith("5 clusters")
    assert "rung" not in page.query


def test_a_point_between_two_clusters_is_coloured_and_the_cursor_follows_the_timeline(page, tmp_path):
    left = np.random.default_rng(0).normal((-5, 0), size=(40, 2))
    path = tmp_path / "mirrored.csv"
    np.savetxt(path, np.r_[left, -left, [[0.001, 0]]], delimiter=",", header="a,b", comments="")
    page.open(panel="table").upload(path)
    page.js(
        "(await load('state/settings')).change({method: 'kernel', scaling: 'none', bandwidth: '2', panel: 'stability'})"
    )
    page.settle()
    assert page.text("#stability-verdict") == "Stable: every cluster came back in every rerun."
    assert page.figure("survival")["data"][0]["x"] == [1, 1]
    page.wait(lambda: opacity_at(page, "changes", 0, 0))
    between, outermost = page.colours_at([(0, 0), left[left[:, 0].argmin()]], "changes")
    assert between[:3] == pytest.approx(list(bytes.fromhex(CHANGES["more often"][1:])), abs=3)
    assert outermost[:3] == pytest.approx(list(bytes.fromhex(CHANGES["never"][1:])), abs=3)
    assert "never: 80" in page.text("#changes-legend")

    assert opacity_at(page, "shapes", 1, 0.5) == 0
    assert page.requests_during(lambda: page.scrub(1)) == []
    assert opacity_at(page, "shapes", 1, 0.5) > 0
