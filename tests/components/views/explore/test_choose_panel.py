import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import calinski_harabasz_score, silhouette_score

from meanshift_lab import core
from meanshift_lab.components.model.methods import SWEEPS
from meanshift_lab.components.model.points import dataset
from meanshift_lab.components.model.request import Request, ServerState, Upload
from meanshift_lab.components.model.run import candidates, clustering
from meanshift_lab.components.model.settings import Settings
from meanshift_lab.components.ui.feed import FACTS
from meanshift_lab.components.views.explore.panels import choose

BLOBS = {"sample": "blobs", "size": "120"}


def asking(lab, query, changes=None):
    merged = {name: text for name, text in (query | (changes or {})).items() if text is not None}
    return Request(lab, Settings.parse(merged), "file")


def lab_with(points):
    return ServerState(
        opened={"file": Upload("points.csv", pd.DataFrame(points).add_prefix("c").to_csv(index=False).encode())}
    )


def trace(values, name):
    return next(each for each in values["choose-chart.figure"]["data"] if each["name"] == name)


@pytest.mark.parametrize(
    "query",
    [
        BLOBS | {"method": "auto"},
        BLOBS | {"method": "kernel", "blurring": "1", "steps": "1", "sinks": "0_0_3", "crystallise": "1"},
        BLOBS | {"method": "kernel", "blurring": "0", "radius": "1"},
        BLOBS | {"method": "kernel", "kernel": "flat", "sweep": "neighbours", "statistic": "median"},
        {"sample": "prostate", "method": "neighbours", "sweep": "clues"},
        {"sample": "prostate", "method": "clues", "index": "ch"},
        {"sample": "broken_ring", "size": "200", "method": "clues"},
    ],
)
def test_every_plotted_point_loads_the_partition_that_it_scores(query):
    lab = ServerState()
    points = dataset(asking(lab, query)).prepared.points
    plotted = {}
    for each in choose.render(asking(lab, query))["choose-chart.figure"]["data"]:
        for height, click in zip(each["y"], each["customdata"], strict=True):
            plotted.setdefault(json.dumps(click["set"]), {})[each["name"].split(",")[0]] = height
    assert len(plotted) > 4
    for changes, heights in plotted.items():
        labels = clustering(asking(lab, query, json.loads(changes))).run.labels
        assert heights["clusters"] == len(set(labels))
        if 1 < heights["clusters"] < len(points):
            assert heights["silhouette"] == pytest.approx(silhouette_score(points, labels), abs=1e-6)
            assert heights["ch"] == pytest.approx(calinski_harabasz_score(points, labels), rel=1e-6)


@pytest.mark.parametrize("over", SWEEPS)
def test_loading_a_candidate_marks_it_and_does_not_sweep_again(over):
    lab, query = ServerState(), BLOBS | {"method": "auto", "sweep": over}
    found = candidates(asking(lab, query), over)
    assert len({candidate.identity for candidate in found.tried}) == len(found.tried)
    for candidate in (found.tried[1], found.best):
        loaded = asking(lab, query, candidate.loads)
        assert candidates(loaded, over) is found
        current = choose.render_current(loaded)
        assert current[FACTS]["candidate"] == candidate.identity
        assert {mark["x"][0] for mark in json.loads(current["choose-layer.data-layer"])["marks"]} == {candidate.value}


@pytest.mark.parametrize(
    ("method", "sweep", "in_effect", "is_marked"),
    [
        ("auto", "auto", "kernel", False),
        ("neighbours", "auto", "neighbours", True),
        ("clues", "auto", "clues", True),
        ("clues", "neighbours", "neighbours", False),
    ],
)
def test_the_sweep_follows_the_method_unless_one_is_chosen(method, sweep, in_effect, is_marked):
    current = choose.render_current(asking(ServerState(), BLOBS | {"method": method, "sweep": sweep}))
    assert current[FACTS]["sweep"] == in_effect
    assert bool(json.loads(current["choose-layer.data-layer"])["marks"]) == is_marked


def test_a_run_with_sinks_is_no_candidate():
    current = choose.render_current(
        asking(ServerState(), BLOBS | {"method": "kernel", "bandwidth": "1", "sinks": "0_0_1"})
    )
    assert current[FACTS]["candidate"] == ""
    assert "loading one clears those" in current["choose-current.children"]


def test_a_stable_range_of_the_ladder_holds_one_partition():
    request = asking(ServerState(), {"sample": "prostate", "method": "clues"})
    found, points = candidates(request, "clues"), dataset(request).prepared.points
    partitions = {rung.value: core.clues(points, rung=position).labels for position, rung in enumerate(found.tried)}
    assert len(found.stable) == 2
    for each in found.stable:
        same = [k for k, labels in partitions.items() if np.array_equal(labels, partitions[each.low])]
        assert (each.low, each.high) == (min(same), max(same))


def test_weights_score_like_repeated_rows():
    generator = np.random.default_rng(1)
    points = generator.normal(size=(60, 2)) + 7 * (np.arange(60) % 2)[:, None]
    copies = generator.integers(1, 4, 60)
    query = {"sample": "upload", "columns": "0,1", "scaling": "none", "method": "kernel"}
    values = choose.render(asking(lab_with(np.c_[points, copies]), query | {"weights": "2"}))
    expected = silhouette_score(points.repeat(copies, axis=0), (np.arange(60) % 2).repeat(copies))
    assert trace(values, "silhouette, best")["y"] == [pytest.approx(expected)]


@pytest.mark.parametrize("over", SWEEPS)
def test_identical_rows_have_no_best(over):
    values = choose.render(asking(lab_with(np.ones((20, 2))), {"sample": "upload", "columns": "0,1", "sweep": over}))
    assert values["choose-finding.children"].startswith("No candidate splits")
    assert set(trace(values, "clusters")["y"]) == {1}


def test_pooling_is_declared():
    values = choose.render(asking(ServerState(), {"sample": "blobs", "size": "12000", "sweep": "clues"}))
    assert "12,000 rows were pooled" in values["choose-method.children"]
