"""What Explore says claims no more than its numbers show."""

import json
import re

import numpy as np
import pytest

from meanshift_lab.components.lessons import LESSONS
from meanshift_lab.components.model import Settings, clustering
from meanshift_lab.components.views import explore
from meanshift_lab.components.views.explore import followed_point, score_chart
from meanshift_lab.components.views.explore.panels import stability
from meanshift_lab.components.views.explore.panels.clusters.compute import outcome_test
from tests.datasets import asking

NORMAL = np.random.default_rng(0).normal(size=(200, 2))


def followed(asked):
    layer = json.loads(followed_point.render(asked)["follow-layer.data-layer"])
    return layer["captions"]["follow-window"], layer["captions"]["follow-formula"], layer["marks"]


def vectors(formula):
    groups = re.findall(r"\(([^)]*)\)", formula)
    return [np.array([float(part.replace(",", "")) for part in group.split(", ")]) for group in groups]


def test_a_point_in_a_sink_gets_no_equation():
    windows, formulas, _ = followed(asking(sample="blobs", method="kernel", sinks="0_0_100", point="0"))
    assert "sink" in windows[-1]
    assert formulas[-1].endswith("stays.")


@pytest.mark.parametrize("offset", [0, 1016, 1e6])
def test_the_formula_shows_the_move_however_far_the_data_are_from_zero(offset):
    points = NORMAL + offset
    asked = asking({"x": points[:, 0], "y": points[:, 1]}, method="kernel", bandwidth="0.5", point="3")
    start, _, end = vectors(followed(asked)[1][0])
    weights = np.exp(-((points - points[3]) ** 2).sum(axis=1) / 0.5)
    move = weights @ points / weights.sum() - points[3]
    assert end - start == pytest.approx(move, abs=0.1 * np.abs(move).max())


def test_the_words_count_the_rings_that_are_drawn():
    windows, _, marks = followed(asking(sample="broken_ring", k="450", point="0"))
    assert f"{len(marks[1]['x'][0])} of its 450 nearest" in windows[0]


def test_a_gaussians_window_and_the_formulas_columns_are_explained():
    asked = asking(sample="iris", method="kernel", kernel="gaussian", point="0")
    text = followed(asked)[0][0]
    assert "drawn at 2h" in text
    assert "sepal" in text.lower()


def test_entropy_stands_under_the_moved_points():
    header, body = score_chart.layout().children[1].children
    assert "moved" in str(header.children.children[2])
    assert body.children[0].children[2].id == "value-entropy"


def test_pinned_runs_with_one_method_have_different_titles():
    values = explore.render(asking(sample="blobs", seed="2", pinned="sample=blobs&seed=1"))
    assert "seed 1" in values["pinned-title.children"]
    assert "seed 2" in values["stage-title.children"]


def test_noise_in_tiny_clusters_is_not_called_stable():
    asked = asking(sample="noise", method="kernel", bandwidth="0.01")
    assert stability.render(asked)["stability-verdict.children"] == stability.SHATTERED


def test_the_prostate_lesson_does_not_let_psa_choose_the_run():
    first = {"method": "neighbours", "k": "15", "statistic": "median", "blurring": "1"}
    rejected, chosen = (outcome_test(asking(sample="prostate", **run)) for run in (first, {"method": "clues"}))
    assert rejected.statistic >= chosen.statistic
    assert "cannot choose" in LESSONS["prostate"]["takeaway"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"k": "2oo"}, "must be a whole number from 1 up, not “2oo”"),
        ({"k": "9" * 30}, "too large"),
        ({"bandwidth": "1e200"}, "from 1e-100 to 1e100"),
        ({"bandwidth": "-1"}, "above 0"),
    ],
)
def test_a_refusal_quotes_the_limit_that_was_passed(query, message):
    with pytest.raises(ValueError, match=message):
        Settings.parse(query)


def test_too_many_neighbours_are_refused_with_the_number_of_rows():
    with pytest.raises(ValueError, match=r"799|800"):
        clustering(asking(sample="broken_ring", k=str(10**16)))
