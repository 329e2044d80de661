"""The landscape, the probe, the bandwidth tree, the rivals and pictures, in the page."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from PIL import Image
from selenium.webdriver import ActionChains

from meanshift_lab import core, data
from meanshift_lab.components.ui.charts import PALETTE

BLOBS = {"sample": "blobs", "size": 200, "panel": "table"}
INKS = np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE[:4]])
CANVAS = "return document.querySelector('[data-chart=stage] canvas').toDataURL()"


def blobs():
    return data.load_sample("blobs", size=200).frame[["x", "y"]].to_numpy()


def clusters_at(page, places):
    """By the nearest of the clusters' colours."""
    return np.linalg.norm(np.array(page.colours_at(places))[:, None, :3] - INKS, axis=2).argmin(axis=1)


def test_the_field_sharpens_under_the_scrubber_with_no_request(page):
    page.open(sample="two_normals", panel="table", trails=0, step=0)
    fringe, opacities = [(2.7, 3.45), (6.15, 0)], []
    assert page.requests_during(lambda: opacities.extend(page.scrub(step).colours_at(fringe) for step in (0, 5))) == []
    assert min(pixel[3] for pixel in opacities[0]) > max(pixel[3] for pixel in opacities[1]) == 0
    page.scrub(0).press("Show").choose("landscape", "off")
    assert [pixel[3] for pixel in page.colours_at(fringe)] == [0, 0]


@pytest.mark.parametrize("query", [{"basins": 1, "arrows": 1, "probe": "1_1"}, {"method": "kmeans", "basins": 1}])
def test_a_scrubbed_frame_is_the_one_that_its_link_draws(page, query):
    """Nothing stale may be left in the images that are kept between frames."""
    page.open(**BLOBS, **query, centres=4, start=3).scrub(0).scrub(2).scrub(1)
    assert page.js(CANVAS) == page.reload().js(CANVAS)


def test_a_label_that_would_cover_another_is_left_out(page):
    written = page.open(**BLOBS).js("""const plot = document.querySelector("#stage .js-plotly-plot");
        const [axes, written] = [(await load("canvas/axes")).axesOf(plot), []];
        const renderer = {clipped: (_, draw) => draw(), text: (x, y, text) => written.push(text)};
        const mark = {kind: "labels", x: [0, 0.05, 3], y: [0, 0.05, 0], texts: ["first", "over it", "apart"]};
        (await load("canvas/marks")).drawMark(mark, {renderer, axes, position: 0, theme: {scale: 1}});
        return written;""")
    assert written == ["first", "apart"]


def test_the_link_takes_the_step_of_a_slider_that_is_held_still(page):
    page.open(**BLOBS).js("""const slider = document.querySelector("[data-timeline=steps] input");
        slider.value = 2.2;
        slider.dispatchEvent(new Event("input", {bubbles: true}));""")
    assert page.settle().query["step"] == "2"


def test_a_probe_is_dropped_and_dragged_into_another_basin(page):
    run = core.mean_shift(blobs(), bandwidth=0.8)
    first, second = (-5.5, 4.5), (6, -3.5)
    page.open(**BLOBS, basins=1, landscape="off")
    assert clusters_at(page, [first, second]).tolist() == run.predict([first, second]).tolist()
    page.point_at(first)
    assert page.text("#probe-window").endswith(f"at the mode of cluster {run.predict([first])[0]}.")
    before = page.figure("stage")["layout"]["xaxis"]["range"]
    page.point_at(first, (0, 0), second)
    assert [float(part) for part in page.query["probe"].split("_")] == pytest.approx(second, abs=0.1)
    assert page.text("#probe-window").endswith(f"at the mode of cluster {run.predict([second])[0]}.")
    assert page.figure("stage")["layout"]["xaxis"]["range"] == pytest.approx(before, abs=0.5)
    assert page.requests_during(lambda: page.scrub(0)) == []
    assert "probe" not in page.point_at(blobs()[0]).query


def test_the_surface_turns_with_no_request_and_the_link_keeps_it(page):
    page.open(**BLOBS, landscape="surface")
    before = page.js(CANVAS)
    drag = ActionChains(page.driver, duration=0).drag_and_drop_by_offset(page.one('[data-chart="stage"]'), 100, 25)
    assert page.requests_during(drag.perform) == []
    assert (page.settle().query["turn"], page.query["tilt"]) == ("20", "50")
    turned = page.js(CANVAS)
    assert before != turned == page.reload().js(CANVAS)
    there_and_back = """const {overlayOf} = await load("canvas/overlay");
        const overlay = overlayOf(document.querySelector("[data-chart=stage]"));
        const {x, y} = (await load("canvas/axes")).axesOf(overlay.plot);
        return overlay.placeAt(...overlay.surface.project(x.toPixel(1), y.toPixel(-4)));"""
    assert page.js(there_and_back) == pytest.approx([1, -4], abs=0.15)
    assert ElementTree.parse(page.export("SVG")).find(".//{*}image") is not None


def test_dragging_the_trees_cursor_sets_the_bandwidth(page):
    page.open(**BLOBS | {"panel": "choose", "method": "auto"}).point_at(
        (0.5, 0.5), (1, 0.5), (1.5, 0.5), chart="choose-tree"
    )
    assert (page.query["method"], float(page.value("bandwidth"))) == ("kernel", pytest.approx(1.5, rel=0.02))
    assert page.text("#choose-current").endswith(f"h = {page.value('bandwidth')}, fixed data; 4 clusters.")
    assert page.colours_at([(float(page.value("bandwidth")), 0.5)], "choose-tree")[0][3] > 200


def test_rows_change_colour_as_the_centres_of_k_means_move(page):
    points, fit = blobs(), core.k_means(blobs(), 4, start=3)
    page.open(**BLOBS, landscape="off", trails=0).choose("method", "kmeans")
    assert page.value("centres") == "4"
    assert "start" in page.press("Random start").query
    page.open(**BLOBS, landscape="off", trails=0, method="kmeans", centres=4, start=3)
    changing = points[fit.assign(points, 0) != fit.labels]
    assert len(changing) > 20
    for step in (0, fit.run.n_steps):
        assert (clusters_at(page.scrub(step), changing) == fit.assign(changing, step)).mean() > 0.8


def test_an_uploaded_picture_is_segmented_and_exported(page, tmp_path):
    stripes = np.repeat([[200, 40, 40], [30, 30, 160], [200, 40, 40]], 20, axis=0)
    noisy = (stripes + np.random.default_rng(0).integers(-8, 9, (40, 60, 1))).astype(np.uint8)
    Image.fromarray(noisy).save(tmp_path / "flag.png")
    page.open(**BLOBS).upload(tmp_path / "flag.png")
    assert page.text("#headline").startswith("2 clusters")
    spread = """const chart = document.querySelector("[data-chart=stage]");
        const {x, y} = (await load("canvas/axes")).axesOf(chart.querySelector(".js-plotly-plot"), "x3y3");
        const context = chart.querySelector("canvas").getContext("2d");
        const {data} = context.getImageData(x.toPixel(24), y.toPixel(20), 10 * x.slope, 1);
        return new Set(data.filter((_, at) => at % 4 === 2)).size;"""
    assert page.js(spread) == 1
    assert page.requests_during(lambda: page.scrub(0)) == []
    assert page.js(spread) > 3
    assert page.press("Use position too").text("#headline").startswith("3 clusters")
    mask = np.asarray(Image.open(page.export("Its label mask")))
    assert sorted(mask[0, ::20]) == [0, 1, 2]
    assert (mask == mask[0, ::20].repeat(20)).all()
    assert np.abs(np.asarray(Image.open(page.export("The segmented picture"))) - stripes).max() <= 2
