import base64

import numpy as np
import pandas as pd
import pytest

from meanshift_lab.components.model.run import candidates, clustering, reruns
from meanshift_lab.components.ui.feed import FACTS
from meanshift_lab.components.views.explore.panels import stability
from meanshift_lab.components.views.explore.panels.stability import shapes
from tests.datasets import asking, blobs


def around(size, *centres):
    return blobs([size] * len(centres), [np.broadcast_to(centre, 2) for centre in centres])[0]


def uploading(points, **query):
    query = {"scaling": "none", "columns": "0,1" if np.ndim(points) > 1 else "0"} | query
    return asking(pd.DataFrame(points).add_prefix("c"), **query)


def bars(values):
    (trace,) = values["survival.figure"]["data"]
    return dict(zip(trace["y"], trace["x"], strict=True))


def levels(values):
    return np.frombuffer(base64.b64decode(values["changes.figure"]["layout"]["meta"]["marks"][0]["colours"]), np.uint8)


@pytest.mark.parametrize(
    "method",
    [
        {"method": "auto"},
        {"method": "clues"},
        {"method": "kernel", "bandwidth": "2"},
        {"method": "neighbours", "k": "25", "blurring": "1"},
    ],
)
def test_distant_clusters_survive_under_every_method(method):
    values = stability.render(uploading(around(40, (0, 0), (30, 30)), **method))
    assert bars(values) == {"0": 1, "1": 1}
    assert levels(values).tolist() == [0] * 80
    assert values["stability-verdict.children"] == "Stable: every cluster came back in every rerun."


def test_clusters_cut_from_noise_do_not():
    values = stability.render(uploading(np.random.default_rng(0).random((200, 2)), method="neighbours", k="12"))
    assert values["stability-verdict.children"].startswith("Unstable")
    assert np.mean(levels(values) > 0) > 0.5


def test_reruns_keep_the_sinks():
    """Without its sink this bandwidth gives one cluster."""
    request = uploading(around(40, (0, 0), (12, 0)), method="kernel", bandwidth="20", sinks="0_0_4")
    assert bars(stability.render(request)) == {"0": 1, "1": 1}


def test_reruns_keep_the_weights():
    """Unweighted, the rows between the two heavy ends would join them."""
    line = np.linspace(0, 10, 40)
    weights = np.where(np.isin(line, (0, 10)), 1000, 1)
    request = uploading(np.c_[line, weights], columns="0", weights="1", method="kernel", bandwidth="3")
    assert bars(stability.render(request)) == {"0": 1, "1": 1}


def test_reruns_of_a_chosen_rung_take_the_like_rung_and_not_the_best():
    points = around(20, (0, 0), (12, 0), (0, 300), (12, 300))
    rungs = candidates(uploading(points, method="clues"), "clues")
    fours = [position for position, rung in enumerate(rungs.tried) if rung.clusters == 4 and not rung.is_second_pass]
    assert rungs.best.clusters == 2
    request = uploading(points, method="clues", rung=str(fours[0]))
    assert len(clustering(request).run.modes) == 4
    assert reruns(request).survival.mean() > 0.5


def test_many_clusters_share_one_grey_bar():
    places = np.repeat(10.0 * np.arange(30), 6)
    values = stability.render(uploading(places, method="kernel", bandwidth="1"))
    assert bars(values) == dict.fromkeys([*map(str, range(20)), "other"], 1)


def test_lone_points_are_not_called_stable():
    values = stability.render(uploading(around(30, (0, 0)), method="kernel", bandwidth="0.001"))
    assert values["stability-verdict.children"].startswith("No verdict")


def test_a_sample_is_declared_and_only_its_rows_are_drawn():
    points = np.repeat(around(10, (0, 0), (30, 30)), 125, axis=0)
    values = stability.render(uploading(points, method="neighbours", k="1000"))
    assert "a sample of 2,000 of the 2,500 rows" in values["stability-method.children"]
    assert len(levels(values)) == 2000


@pytest.mark.parametrize(
    ("survival", "sizes", "start"),
    [
        ([0.8, 1], [5, 5], "Stable: every cluster came back in at least 80%"),
        ([1, 0.75], [9, 1], "Partly stable: cluster 1, with 10% of the rows,"),
        ([0.1, 0.2, 1], [4, 3, 3], "Unstable: clusters 0 and 1, with 70% of the rows,"),
        ([1] + [0] * 6, [9999] + [1] * 6, "Partly stable: 6 of the 7 clusters, with under 1% of the rows,"),
        ([0.1, 0.2], [5, 5], "Unstable: every cluster"),
        ([0.5], [10], "Unstable: the one cluster came back in 50%"),
        ([1, np.nan], [9, 1], "Stable: every cluster that could be judged came back in every rerun. Too small"),
        ([np.nan, np.nan], [1, 1], "No verdict"),
    ],
)
def test_verdicts(survival, sizes, start):
    assert stability.verdict(np.array(survival, dtype=float), np.array(sizes)).startswith(start)


def test_shapes_tell_a_round_cluster_from_a_long_one():
    points = np.r_[around(300, (0, 0)), around(200, (20, 0)) * (5, 1)]
    values = shapes.render(uploading(points, method="kernel", bandwidth="8", blurring="1"))
    at_start = {trace["name"]: trace["y"][0] for trace in values["shapes.figure"]["data"]}
    assert at_start["roundness 0"] > 0.9
    assert at_start["roundness 1"] < 0.2
    assert min(at_start["normality 0"], at_start["normality 1"]) > 0.9
    assert at_start["equality 0"] == pytest.approx(np.sqrt(2 / 26), rel=0.15)


def test_shapes_leave_out_what_does_not_apply():
    values = shapes.render(uploading(around(50, (0, 0))[:, 0], method="kernel", bandwidth="5"))
    assert [trace["name"] for trace in values["shapes.figure"]["data"]] == ["normality 0"]
    assert "One column has no roundness. Equal size takes two clusters." in values["shapes-note.children"]


def test_two_rows_get_sentences():
    request = uploading([[0.5, 0.1], [1.5, 2.2]], method="kernel")
    assert shapes.render(request)[FACTS] == {"has_shapes": ""}
    with pytest.raises(ValueError, match="at least 5 rows"):
        stability.render(request)
