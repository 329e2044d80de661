"""The stage's axes: any numeric column, in the table's own units, spanning the bulk of the rows."""

import numpy as np
import pandas as pd
import pytest

from meanshift_lab.components.model import clustering, dataset, scores
from meanshift_lab.components.ui import FACTS, stage_scene
from meanshift_lab.components.views import explore
from meanshift_lab.components.views.explore import followed_point, sidebar
from meanshift_lab.components.views.explore.panels import clusters
from tests.datasets import asking

RANDOM = np.random.default_rng(0)
GROUP = np.arange(200) % 2
FRAME = pd.DataFrame(
    {
        "minutes": 2 + 2.3 * GROUP + RANDOM.normal(0, 0.3, 200),
        "waiting": 55 + 25 * GROUP + RANDOM.normal(0, 5, 200),
        "height": RANDOM.lognormal(3, 2, 200),
    }
)
KERNEL = {"method": "kernel", "columns": "0,1"}


def shown(asked):
    """The rendered values, and where the points start as the axes label it."""
    values = explore.render(asked)
    layout = values["stage.figure"]["layout"]
    scale, shift = np.transpose([layout[name].get("units", [1, 0]) for name in ("xaxis", "yaxis")])
    return values, stage_scene(asked).start * scale + shift


@pytest.mark.parametrize("scaling", ["none", "standard", "robust"])
def test_axes_are_in_the_tables_units_and_keep_clustered_distances(scaling):
    asked = asking(FRAME, scaling=scaling, **KERNEL)
    values, start = shown(asked)
    figure = values["stage.figure"]
    assert start == pytest.approx(FRAME[["minutes", "waiting"]].to_numpy())
    assert figure["data"][0]["y"] == pytest.approx([FRAME["waiting"].min(), FRAME["waiting"].max()])
    spans = np.ptp(dataset(asked).prepared.points, axis=0) / np.ptp(start, axis=0)
    assert figure["layout"]["yaxis"]["scaleratio"] == pytest.approx(spans[1] / spans[0])
    assert values[FACTS]["picture"] == "plane"


def test_a_logged_axis_has_ticks_in_the_tables_units_and_says_which_transform():
    frame = FRAME.assign(minutes=FRAME["minutes"] - 3)
    layout = shown(asking(frame, method="kernel", columns="0,2", log="1", scaling="none"))[0]["stage.figure"]["layout"]
    ticks = [float(text.replace(",", "")) for text in layout["yaxis"]["ticktext"]]
    assert np.log(ticks) == pytest.approx(layout["yaxis"]["tickvals"])
    assert {1, 10, 100, 1000} <= set(ticks)
    assert [layout[name]["title"]["text"] for name in ("xaxis", "yaxis")] == [
        "minutes (arcsinh scale)",
        "height (log scale)",
    ]


@pytest.mark.parametrize("query", [{}, {"scaling": "sphere", "x": "0"}, {"columns": "0"}])
def test_a_column_that_is_not_clustered_can_be_an_axis(query):
    frame = FRAME.assign(height=FRAME["height"].mask(FRAME.index == 7))
    asked = asking(frame, **KERNEL | {"y": "2", "point": "0"} | query)
    values, start = shown(asked)
    assert start == pytest.approx(frame[["minutes", "height"]].to_numpy(), nan_ok=True)
    assert values[FACTS]["picture"] == "columns"
    assert "1 point has no value" in values["explanation.children"]
    labels = clustering(asked).run.labels
    assert values["stage.figure"]["layout"]["meta"]["marks"][1]["y"][0] == frame["height"][labels == 0].median()
    assert "circle" not in followed_point.render(asked)["follow-layer.data-layer"]


def test_an_axiss_column_can_become_the_weights():
    assert shown(asking(FRAME, method="kernel", x="2", weights="2"))[1][:, 0] == pytest.approx(FRAME["height"])


def test_a_few_far_outliers_do_not_squeeze_the_picture():
    frame = FRAME.assign(waiting=FRAME["waiting"].mask(FRAME.index < 2, 1e5))
    values, _ = shown(asking(frame, scaling="none", **KERNEL))
    assert values["stage.figure"]["data"][0]["y"][1] == FRAME["waiting"][2:].max()
    assert "2 far points are out of view" in values["explanation.children"]


@pytest.mark.parametrize("spread", [1, 25])
def test_latitude_and_longitude_are_drawn_north_up(spread):
    places = pd.DataFrame(RANDOM.uniform(-spread, spread, (100, 2)) + np.array([20, 100]), columns=["lat", "lon"])
    start = shown(asking(places, method="kernel"))[1]
    assert np.corrcoef(start[:, 0], places["lon"])[0, 1] > 0.999
    assert np.corrcoef(start[:, 1], places["lat"])[0, 1] > 0.999


def test_known_labels_leave_the_clustered_columns():
    noise = pd.DataFrame(RANDOM.normal(size=(200, 2)), columns=["x", "y"]).assign(kind=10.5 * GROUP)
    asked = asking(noise, method="kernel", columns="0,1,2", labels="2")
    assert dataset(asked).prepared.columns == ("x", "y")
    assert abs(scores(asked.under(asked.settings.changed(scores=("ari",)))).values["ari"][-1]) < 0.05


@pytest.mark.parametrize("scaling", ["auto", "rows"])
def test_a_wide_table_opens_and_its_profiles_name_the_columns_that_differ(scaling):
    genes = pd.DataFrame(RANDOM.normal(size=(40, 600))).add_prefix("gene ")
    genes.iloc[::2, 550:580] += 8
    asked = asking(genes, scaling=scaling, x="560", method="clues")
    assert shown(asked)[1][:, 0] == pytest.approx(genes["gene 560"])
    assert "principal axes" in str(sidebar.render(asked)["data-note.children"])
    names = clusters.render_medians(asked)["profiles.figure"]["layout"]["xaxis"]["ticktext"]
    assert set(names) == set(genes.columns[550:580])
