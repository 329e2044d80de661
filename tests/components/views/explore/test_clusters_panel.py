import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from scipy import stats
from sklearn import metrics

from meanshift_lab.components.model.points import dataset
from meanshift_lab.components.model.run import clustering
from meanshift_lab.components.views.explore.panels import clusters
from meanshift_lab.components.views.explore.panels.clusters import compute as evidence
from meanshift_lab.components.views.explore.panels.clusters import silhouettes
from tests.datasets import asking


@pytest.fixture
def table():
    """Three far clusters in `a`, then an outcome with gaps, whole weights, fractional weights and labels with gaps."""
    random, group = np.random.default_rng(0), np.arange(90) % 3
    return pd.DataFrame(
        {
            "a": 20 * group + random.normal(size=90),
            "outcome": np.where(random.random(90) < 0.2, np.nan, group + random.normal(size=90)),
            "times": random.integers(0, 4, 90),
            "share": random.random(90),
            "kind": random.choice(["p", "q", None], 90),
        }
    )


THREE = {"columns": "0", "method": "kernel", "bandwidth": "2", "scaling": "none"}


def test_weights_count_as_repeated_rows_and_gaps_are_left_out(table):
    request = asking(table, **THREE, weights=2, outcome=1, labels=4)
    repeated = table.assign(cluster=clustering(request).run.labels).loc[table.index.repeat(table["times"])]
    groups = repeated.groupby("cluster")
    assert evidence.profiles(request).medians[:, 0] == pytest.approx(list(groups["a"].median()))
    expected = stats.kruskal(*(values.dropna() for _, values in groups["outcome"]))
    assert evidence.outcome_test(request).statistic == pytest.approx(expected.statistic)
    known = repeated.dropna(subset="kind")
    result, names, _ = evidence.known_agreement(request)
    assert names == ["p", "q"]
    assert (
        result.table.tolist() == pd.crosstab(known["kind"].to_numpy(), known["cluster"].to_numpy()).to_numpy().tolist()
    )


@pytest.mark.parametrize(
    ("query", "reason"),
    [({"outcome": 0}, "was clustered"), ({"outcome": 1, "weights": 3}, "whole"), ({"bandwidth": 99}, "two clusters")],
)
def test_a_test_that_would_mislead_is_not_made(table, query, reason):
    test = evidence.outcome_test(asking(table, **THREE | query))
    assert reason in test.reason
    assert np.isnan(test.p_value)


def test_the_outcome_is_the_samples_own_else_an_unclustered_column_else_a_clustered_one(table):
    assert evidence.outcome(asking(sample="prostate")).name == "lpsa"
    assert evidence.outcome(asking(table, **THREE)).name == "outcome"
    assert evidence.outcome(asking()).name == "x"


def test_drawn_rows_are_gaps_in_other_columns():
    request = asking(sample="iris", columns="0,1", outcome=2, strokes="spray_0.2_6_3")
    assert evidence.outcome(request).gaps == len(dataset(request).prepared.points) - 150 > 0
    assert evidence.known_agreement(request)[0].table.sum() == 150


@pytest.mark.parametrize("pair", ["1_1", "0_7"])
def test_a_pair_outside_the_matrix_is_refused(pair):
    with pytest.raises(ValueError, match="not a pair"):
        evidence.chosen_gap(asking(pair=pair))


def test_there_is_one_bar_for_each_points_silhouette():
    request = asking(sample="iris")
    run = clustering(request).run
    expected = metrics.silhouette_samples(run.points, run.labels)
    traces = silhouettes.render(request)["silhouettes.figure"]["data"]
    assert len(traces) == len(run.sizes)
    for cluster, trace in enumerate(traces):
        assert trace["y"][:-1] == pytest.approx(sorted(expected[run.labels == cluster], reverse=True), abs=2e-4)


def test_hundreds_of_clusters_show_the_largest_and_one_other():
    request = asking(size=400, bandwidth=0.05)
    shown = to_json_plotly([feed.render(request) for feed in clusters.FEEDS])
    assert evidence.separations(request).shape == (20, 20)
    assert f"the 20 largest of {len(clustering(request).run.sizes)} clusters" in shown
    assert silhouettes.render(request)["silhouettes.figure"]["data"][-1]["name"] == "other"


def test_column_names_stay_text_in_figures(table):
    request = asking(table.rename(columns={"a": "<b>a", "outcome": "<i>b"}), **THREE)
    profiles = clusters.MEDIANS.render(request)["profiles.figure"]
    boxes = clusters.outcome.render(request)["outcome.figure"]
    assert profiles["layout"]["xaxis"]["ticktext"] == ["&lt;b&gt;a"]
    assert boxes["layout"]["yaxis"]["title"]["text"] == "&lt;i&gt;b"
