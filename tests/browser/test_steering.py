"""Auto's controls, and axes in the table's own units, in a real browser."""

import numpy as np
import pandas as pd
import pytest

from tests.datasets import three_blobs


def test_the_cut_is_steered_and_the_link_carries_it(page):
    assert page.open(sample="blobs", size=400, method="auto").text("#headline") == "4 clusters · separate"
    assert page.click("#more-clusters").text("#headline") == "5 clusters · overlapping"
    assert page.choose("branch", 1).click("#split-cluster").text("#headline").startswith("6 clusters")
    legend = page.click("#join-with button").text("#legend")
    assert page.text("#cluster-counter output") == "5"
    assert page.follow(page.driver.current_url).text("#legend") == legend
    assert page.click("#reset-cut").text("#headline") == "4 clusters · separate"


def test_scaled_points_are_drawn_where_the_axes_put_their_own_values(page, tmp_path):
    values = three_blobs(90)[0] * [0.1, 40] + [3, 500]
    pd.DataFrame(values, columns=["minutes", "grams"]).to_csv(tmp_path / "own.csv", index=False)
    page.open().upload(tmp_path / "own.csv").scrub(0)
    script = """const {xaxis, yaxis} = document.querySelector("#stage .js-plotly-plot")._fullLayout;
        return [xaxis._offset + xaxis.l2p(arguments[0]), yaxis._offset + yaxis.l2p(arguments[1])];"""
    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    assert page.pixel(*scaled[7]) == pytest.approx(page.js(script, *values[7].tolist()), abs=0.1)
    assert np.min(page.colours_at(scaled), axis=0)[3] > 0
    across, up = np.subtract(page.pixel(1, 1), page.pixel(0, 0))
    assert across == pytest.approx(-up, rel=1e-3)


def test_choosing_the_encoding_mends_the_names(page, tmp_path):
    frame = pd.DataFrame(three_blobs(60)[0], columns=["身長", "体重"])
    frame.to_csv(tmp_path / "japanese.csv", index=False, encoding="cp932")
    page.open(panel="table").upload(tmp_path / "japanese.csv").choose("encoding", "cp932")
    assert page.figure("stage")["layout"]["xaxis"]["title"]["text"] == "身長"
