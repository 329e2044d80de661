import json

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly

from meanshift_lab.components.model.points import dataset
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.views.explore.panels import trail
from meanshift_lab.components.views.explore.panels.trail.compute import chosen_trail, variance_frame
from tests.datasets import asking


def test_a_cluster_wins_over_a_point_and_a_point_over_the_default():
    assert chosen_trail(asking()).true_sigma == pytest.approx(0.5)
    from_point = chosen_trail(asking(point=1))
    assert (from_point.name, from_point.true_sigma) == ("From row 2, in cluster 1", pytest.approx(1.2))
    assert from_point.trail.sigma == pytest.approx(1.2, rel=0.08)
    assert chosen_trail(asking(point=1, cluster=0)).true_sigma == pytest.approx(0.5)


@pytest.mark.parametrize("query", [{"cluster": 2}, {"point": 1000}])
def test_a_start_that_does_not_exist_is_refused(query):
    with pytest.raises(ValueError, match="There is no"):
        chosen_trail(asking(**query))


def test_the_true_sigma_is_converted_to_scaled_units():
    request = asking(columns="0", scaling="standard", bandwidth=0.3)
    deviation = dataset(request).frame["x"].std(ddof=0)
    assert sorted(variance_frame(request)["true_sigma"]) == pytest.approx([0.5 / deviation, 1.2 / deviation])


@pytest.mark.parametrize("query", [{"columns": "1"}, {"strokes": "spray_1_-2.7_0"}, {"sample": "iris"}])
def test_no_true_sigma_is_claimed_where_the_generator_does_not_give_it(query):
    assert variance_frame(asking(**query))["true_sigma"].isna().all()


@pytest.mark.parametrize("log", ["0", "1"])
def test_centres_and_deviations_come_back_in_the_tables_units(log):
    normal = np.random.default_rng(0).normal(size=(4000, 2))
    table = pd.DataFrame(normal * [0.5, 0.2] + [5, 9], columns=["a", "b"])
    table = np.exp(table) if log == "1" else table * [1, 1000]
    row = variance_frame(asking(table, scaling="standard", log=log, method="kernel", bandwidth=2)).iloc[0]
    assert row["centre_and_sd_from"] == "trail"
    assert list(row[["sd: a", "sd: b"]]) == pytest.approx(list(table.std()), rel=0.06)
    assert list(row[["centre: a", "centre: b"]]) == pytest.approx(list(table.mean()), rel=0.02)


@pytest.mark.parametrize("scaling", ["sphere", "rows"])
def test_own_units_come_back_through_a_transform_that_mixes_the_columns(scaling):
    values = np.random.default_rng(0).multivariate_normal([5, 50, 500], [[1, 2, 0], [2, 9, 0], [0, 0, 4]], 1000)
    request = asking(pd.DataFrame(values, columns=list("abc")), scaling=scaling, method="kernel", bandwidth=50)
    prepared, row = dataset(request).prepared, variance_frame(request).iloc[0]
    expected = values if scaling == "sphere" else prepared.to_original(prepared.points)
    assert list(row[["sd: a", "sd: b", "sd: c"]]) == pytest.approx(expected.std(axis=0), rel=0.02)


def test_own_units_are_those_of_the_rows_whatever_their_shape():
    row = variance_frame(asking(sample="noise", log=1, method="kernel", bandwidth=50)).iloc[0]
    assert list(row[["centre: x", "sd: x"]]) == pytest.approx([0.5, 12**-0.5], abs=0.02)


@pytest.mark.parametrize(("sample", "point"), [("iris", 72), ("penguins", 127), ("moons", 401)])
def test_a_click_on_a_point_gives_what_its_cluster_gets(sample, point):
    clicked = chosen_trail(asking(sample=sample, point=point))
    own = chosen_trail(asking(sample=sample, cluster=clicked.cluster)).trail
    np.testing.assert_equal(clicked.trail.interval, own.interval)
    assert (clicked.trail.reason, clicked.trail.cautions) == (own.reason, own.cautions)
    assert own.reason or own.sigma == pytest.approx(clicked.plain_sigma, rel=0.12)


def test_the_touching_iris_clusters_get_their_own_sigmas():
    frame = variance_frame(asking(sample="iris"))
    assert list(frame["trail_sigma"]) == pytest.approx(list(frame["plain_sigma"]), rel=0.12)
    assert not ((frame["grouped_sigma"] / frame["plain_sigma"] - 1).abs() > 0.15).any()


@pytest.mark.parametrize(("sample", "has_estimate"), [("moons", False), ("iris", True)])
def test_the_charts_mark_an_estimate_only_where_there_is_one(sample, has_estimate):
    shown = to_json_plotly(trail.TRAIL.render(asking(sample=sample)))
    assert ("no estimate" not in shown, "levels off" in shown, "shared window" in shown) == (has_estimate,) * 3


def test_the_export_has_every_cluster_and_plain_figures_beyond_the_largest():
    request = asking(sample="noise", size=200, bandwidth=0.025)
    run, frame = clustering(request).run, variance_frame(request)
    variances = pd.DataFrame(run.points).groupby(run.labels).var()
    assert len(frame) == len(run.sizes) > 20
    np.testing.assert_allclose(frame["plain_variance"], variances.mean(axis=1))
    np.testing.assert_allclose(frame["sd: y"][20:], np.sqrt(variances[1][20:]))


def test_with_one_column_the_ellipses_are_intervals():
    request = asking(columns="0", bandwidth=0.65)
    row = variance_frame(request).iloc[0]
    drawn = json.loads(trail.ELLIPSES.render(request)["ellipse-layer.data-layer"])["marks"]
    for mark, sigmas in ((drawn[1], 1), (drawn[3], 2)):
        assert sorted(set(mark["x"])) == pytest.approx(row["centre: x"] + sigmas * row["sd: x"] * np.array([-1, 1]))


@pytest.mark.parametrize(
    ("table", "query", "words"),
    [
        (pd.DataFrame({"a": [1.5, 2.5], "b": [3.5, 5.5]}), {"columns": "0,1"}, "too few points"),
        (pd.DataFrame({"a": [1.5] * 40 + [9.5] * 30}), {"columns": "0"}, "tied"),
        (None, {"sample": "moons"}, "is curved"),
        (pd.DataFrame(np.random.default_rng(0).normal(size=(400, 30))).add_prefix("c"), {}, "ball in 30 columns"),
    ],
)
def test_awkward_data_get_a_sentence(table, query, words):
    request = asking(table, **query)
    assert words in to_json_plotly([feed.render(request) for feed in trail.FEEDS])
