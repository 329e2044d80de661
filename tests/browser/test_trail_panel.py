import re

import numpy as np
import pandas as pd
import pytest

from meanshift_lab import data
from meanshift_lab.components.views.explore.panels.trail.window_picture import DIAMOND

TRUTH = {"narrow": ((-2.7, 0), 0.5), "wide": ((2.7, 0), 1.2)}
FRAME = data.load_sample("two_normals").frame


def sigma_shown(page):
    return float(re.search(r"σ = ([\d.]+)", page.text("#trail-result"))[1])


def points_of(name):
    return FRAME.loc[FRAME["truth"] == name, ["x", "y"]].to_numpy()


def test_clicking_each_cluster_gives_its_sigma(page):
    page.open()
    assert page.text("#trail-result").startswith("Cluster 0")
    for chart, name in (("stage", "wide"), ("trail-picture", "narrow")):
        center, sigma = TRUTH[name]
        page.point_at(center, chart=chart)
        assert page.text("#trail-result").startswith("From row")
        assert sigma_shown(page) == pytest.approx(sigma, rel=0.06)
    for cluster, (_, sigma) in enumerate(TRUTH.values()):
        page.click(f'#sigma-table button[value="{cluster}"]')
        _, _, trail, _, grouped, _, true, *_ = page.rows("#sigma-table")[cluster]
        assert (page.value("cluster"), sigma_shown(page), float(true)) == (str(cluster), float(trail), sigma)
        assert [float(trail), float(grouped)] == pytest.approx([sigma, sigma], rel=0.06)
    assert page.choose("cluster", "").text("#trail-result").startswith("From row")


def test_the_window_grows_in_the_browser_and_diverges_where_it_meets_the_other_cluster(page):
    page.open()
    figure = page.figure("trail-displacement")
    radii = figure["data"][0]["x"]
    diverges = next(shape["x0"] for shape in figure["layout"]["shapes"] if "diverges" in shape["label"]["text"])
    to_other = np.linalg.norm(points_of("wide") - TRUTH["narrow"][0], axis=1)
    assert to_other.min() < diverges < np.quantile(to_other, 0.25)

    def has_diamond(place):
        return bytes(page.colours_at([place], "trail-picture")[0][:3]).hex() == DIAMOND[1:]

    middle = FRAME[["x", "y"]].mean()
    assert has_diamond(points_of("narrow").mean(axis=0))
    assert not has_diamond(middle)
    assert page.requests_during(lambda: page.scrub(len(radii) - 1, "window")) == []
    assert has_diamond(middle)
    assert "re-converged" in page.text("#trail-caption")
    assert "step" not in page.query


def test_ellipses_lie_over_the_stage_and_the_table_is_exported(page):
    page.open(landscape="off")
    angles = np.linspace(0, 2 * np.pi, 40)
    around = np.column_stack([np.cos(angles), np.sin(angles)])

    def share_painted(sigmas):
        return np.mean([colour[3] > 0 for colour in page.colours_at((2.7, 0) + sigmas * 1.2 * around)])

    page.scrub(0)
    assert share_painted(1.7) < 0.8
    page.tick("ellipses")
    assert share_painted(1.7) == 1
    assert share_painted(2.2) < 0.8
    button = page.button("Export variances")
    page.js("arguments[0].scrollIntoView()", button)
    exported = pd.read_csv(page.download(button))
    assert list(exported["trail_sigma"]) == pytest.approx(
        [float(row[2]) for row in page.rows("#sigma-table")], rel=5e-3
    )
