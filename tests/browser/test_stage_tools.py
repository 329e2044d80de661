"""Drawing, sinks, comparing and pictures."""

import xml.etree.ElementTree as ElementTree

import numpy as np
import pandas as pd

from meanshift_lab import data
from meanshift_lab.components.ui.charts import PALETTE


def clusters(page):
    return int(page.text("#headline").split()[0])


def test_drawing_changes_the_run_and_undo_restores_it(page):
    page.open(panel="table").press("Draw")
    legend = page.text("#legend")
    page.point_at((-3, 3.6), (-2.6, 3.6), (-2.2, 3.6))
    assert clusters(page) == 3
    page.choose("tool", "outlier").point_at((6.5, -3.9))
    assert page.text("#headline").startswith("3 clusters and 1 stray row")
    page.choose("tool", "erase").point_at((6.5, -3.9))
    assert page.text("#headline").startswith("3 clusters ·")

    drawn, link = page.text("#legend"), page.driver.current_url
    assert page.follow(link).text("#legend") == drawn
    page.press("Undo").press("Undo").press("Undo")
    assert page.text("#legend") == legend
    page.choose("tool", "bridge").point_at((-2.7, 0), (2.7, 0))
    table = pd.read_csv(page.export("Your table with clusters (CSV)"))
    assert len(table) > 1020
    assert table["y"][1000:].abs().max() < 0.3


def test_a_sink_is_placed_resized_and_removed(page):
    page.open(sample="broken_ring", k=200, panel="table").press("More").press("Place a sink")
    assert clusters(page) == 4
    page.point_at((0, 0), (0.03, 0)).point_at((0.01, 0), (0.09, 0))
    x, y, radius = map(float, page.query["sinks"].split("_"))
    assert np.allclose([x, y, radius], [0, 0, 0.09], atol=0.002)
    assert clusters(page) == 5
    assert clusters(page.point_at((0.02, 0.02))) == 4


def test_a_typed_sink_is_removed_by_a_click(page):
    page.open(sample="broken_ring", k=200, panel="table", sinks="0 0 0.09", tool="sink")
    assert clusters(page) == 5
    assert clusters(page.point_at((0.02, 0.02))) == 4
    assert "sinks" not in page.query


def test_a_pinned_run_shares_the_timeline_and_the_scores(page):
    page.open(sample="broken_ring", panel="table", scores="all").press("Pin").type("k", 200)
    assert "K = 100" in page.text("#pinned-title")
    assert "10 clusters" in page.text("#pinned-title")
    assert (page.text("#value-groups"), page.text("#value-groups-pinned")) == ("4", "10")
    points = data.load_sample("broken_ring").frame[["x", "y"]].to_numpy()
    opacity = lambda chart: np.median(np.array(page.colours_at(points, chart))[:, 3])  # noqa: E731
    at_the_end = opacity("pinned-stage")
    page.scrub(0)
    assert opacity("pinned-stage") > 220 > at_the_end
    assert page.text("#value-groups-pinned") == "800"
    assert pd.read_csv(page.export("Modes"))["size"].size == 4
    assert not page.press("Unpin").all('[data-chart="pinned-stage"]')


def test_pictures_hold_the_points(page):
    page.open(sample="broken_ring", k=200, step=0, panel="table")

    def dots(root):
        paths = [each for each in root.iter("{http://www.w3.org/2000/svg}path") if each.get("fill") in PALETTE]
        return sum(path.get("d").count("M") for path in paths)

    stage = ElementTree.parse(page.export("SVG")).getroot()
    assert 795 <= dots(stage) <= 804
    (legend,) = stage.iterfind(".//*[@class='legend']")
    assert list(legend.itertext())[:5] == page.text("#legend").split("\n")
    assert [dot.get("fill") for dot in legend.iterfind(".//{*}circle")][:4] == [
        f"rgb{tuple(bytes.fromhex(colour[1:]))}" for colour in PALETTE[:4]
    ]
    strip = ElementTree.parse(page.export("SVG", chart="filmstrip")).getroot()
    assert [text.split()[1] for text in strip.itertext() if text.startswith("Step ")] == ["0", "1", "3", "5"]

    picture = page.export("PNG", chart="stage")
    assert picture.name == "broken_ring-stage.png"
    count_blue = """const image = await createImageBitmap(new Blob([Uint8Array.fromHex(arguments[0])]));
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(image, 0, 0);
        const {data} = context.getImageData(0, 0, image.width, image.height);
        return data.filter((red, at) => at % 4 === 0 && red < 90 && data[at + 2] > 190).length;"""
    assert page.js(count_blue, picture.read_bytes().hex()) > 5000
