"""The landscape, the probe, the rivals, pictures and the bandwidth tree, as the server describes them."""

import base64
import io
import zlib
from urllib.parse import parse_qsl

import numpy as np
import pytest
from PIL import Image

from meanshift_lab import core
from meanshift_lab.components.model import (
    Request,
    ServerState,
    SettingError,
    Settings,
    Upload,
    candidates,
    clustering,
    reruns,
)
from meanshift_lab.components.ui import FACTS, marks
from meanshift_lab.components.views import explore
from meanshift_lab.components.views.explore import probe
from meanshift_lab.components.views.explore.layers import picture
from meanshift_lab.components.views.explore.panels.choose import tree

LAB = ServerState()


def ask(query, upload=None):
    if upload:
        LAB.uploads.set(str(hash(upload)), Upload("file", upload))
    return Request(LAB, Settings.parse(dict(parse_qsl(query))), str(hash(upload)))


def drawn(request, kind):
    every = explore.render(request)["stage.figure"]["layout"]["meta"]["marks"]
    return [mark for mark in every if mark["kind"] == kind]


def content(request, mark):
    return request.published[mark["url"].split("/")[1]].content


def grid_at(request, kind):
    """A function from places to each frame's value at the nearest node."""
    (mark,) = drawn(request, kind)
    grids = np.frombuffer(zlib.decompress(content(request, mark)), np.uint8).reshape(-1, *mark["shape"][::-1])
    low, high = np.array([mark["x"], mark["y"]]).T
    return lambda places: grids[
        :, *((places - low) / (high - low) * (np.array(mark["shape"]) - 1)).round().astype(int).T[::-1]
    ]


def test_the_field_is_on_for_a_sample_in_two_columns_only():
    queries = [
        "sample=moons&size=80",
        "sample=moons&size=80&landscape=off",
        "sample=iris",
        "sample=mixture",
        "sample=iris&landscape=field",
    ]
    assert [len(drawn(ask(query), "field")) for query in queries] == [1, 0, 0, 0, 1]
    assert not drawn(ask("sample=upload", b"x,y\n1,2\n2,1\n7,7\n8,9\n"), "field")


def test_blurring_sharpens_the_field_as_a_normals_variance_says():
    request = ask("sample=two_normals")
    peaks = grid_at(request, "field")(clustering(request).run.modes).astype(float) ** 2
    assert (np.diff(peaks, axis=0) >= 0).all()
    np.testing.assert_allclose(peaks[-1] / peaks[0], 1 + np.array([0.5, 1.2]) ** 2 / 0.8**2, rtol=0.08)


@pytest.mark.parametrize("kernel", core.KERNELS)
def test_every_row_lies_in_its_clusters_basin_and_a_probe_ends_at_its_basins_mode(kernel):
    query = f"sample=blobs&size=300&kernel={kernel}&bandwidth={0.7 * core.KERNELS[kernel].width:.2f}&basins=1"
    run, basin_at = clustering(ask(query)).run, grid_at(ask(query), "regions")
    assert (basin_at(run.points)[0] == run.labels).all()
    (mark,) = drawn(ask(query), "regions")
    starts = np.random.default_rng(0).choice(np.arange(90, 295), (60, 2)) / 384
    starts = np.array([mark["x"][0], mark["y"][0]]) + starts * np.ptp(mark["x"])
    for (x, y), basin in zip(starts, basin_at(starts)[0], strict=True):
        end = probe.pulls_on_probe(ask(f"{query}&probe={x}_{y}"))[-1]
        if basin == marks.NO_REGION:
            assert np.linalg.norm(end.position - run.modes, axis=1).min() > end.reach
        else:
            assert np.linalg.norm(end.position - run.modes[basin]) < (0.5 if kernel == "flat" else 0.01)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("sample=blobs&size=200&probe=4_0", "it ends at the mode of cluster"),
        ("sample=blobs&size=200&kernel=flat&bandwidth=1&probe=40_0", "0 points in its window"),
        ("sample=blobs&size=200&probe=1e300_0", "0 points in its window"),
        ("sample=mixture&probe=0.5_3", "it ends at the mode"),
        ("sample=moons&size=200&probe=0_1", "put it in cluster"),
        ("sample=moons&size=200&method=mixture&centres=2&probe=0.5_0.25", "% centre 1"),
    ],
)
def test_the_probe_says_where_it_ends(query, words):
    assert words in probe.render(ask(query))["probe-layer.data-layer"]


def test_a_sink_holds_a_probe_and_many_columns_take_none():
    end = probe.pulls_on_probe(ask("sample=blobs&size=200&sinks=4_1_0.8&probe=2.6_0.8"))[-1]
    assert np.hypot(*(end.target - [4, 1])) <= 0.8
    with pytest.raises(SettingError, match="one or two"):
        probe.render(ask("sample=iris&probe=0_0"))


def test_the_rows_change_colour_and_basin_as_the_centres_move():
    request = ask("sample=blobs&size=200&method=kmeans&centres=4&start=3&basins=1")
    fit, (points,) = clustering(request).result, drawn(request, "points")
    nearest = np.linalg.norm(fit.run.points[:, None] - fit.centres[:, None], axis=-1).argmin(axis=-1)
    assert [list(base64.b64decode(frame)) for frame in points["colours"]] == nearest.tolist()
    assert (nearest[0] != nearest[-1]).any()
    assert (grid_at(request, "regions")(fit.run.points) == nearest).mean() > 0.995


def test_the_ellipses_are_the_mixtures_covariances_and_k_is_suggested():
    request = ask("sample=blobs&size=200&method=mixture")
    assert explore.render(request)[FACTS]["centres"] == "4"
    a, b, c = drawn(request, "ellipse")[1]["size"][-1]
    root = np.array([[a, b], [b, c]])
    np.testing.assert_allclose(root @ root, clustering(request).result.mixtures[-1].covariances[0])


def test_the_trees_branches_never_cross_and_are_the_sweeps_clusters():
    found = candidates(ask("sample=blobs&size=200"), "kernel")
    heights = tree.heights(found.tree)
    assert [len(level) for level in heights] == [min(each.clusters, 60) for each in found.tried]
    for level, own, coarser in zip(found.tree, heights, heights[1:], strict=False):
        is_drawn = np.isfinite(own)
        assert (np.diff(coarser[level.parents[is_drawn]][own[is_drawn].argsort()]) >= 0).all()


def flag(*channels):
    """Three noisy stripes, of which the outer two are alike, and a transparent corner."""
    rgba = np.full((24, 36, 4), 255)
    rgba[..., :3] = np.repeat([[200, 40, 40], [30, 30, 160], [200, 40, 40]], 12, axis=0)[:, channels]
    rgba[..., :3] += np.random.default_rng(0).integers(-4, 5, (24, 36, 1))
    rgba[:2, :2, 3] = 0
    file = io.BytesIO()
    Image.fromarray(rgba.astype(np.uint8)).save(file, "PNG")
    return file.getvalue()


@pytest.mark.parametrize("channels", [(0, 1, 2), (0, 0, 0)], ids=["colour", "grey"])
@pytest.mark.parametrize(
    ("query", "n_clusters"),
    [
        ("method=segment", 2),
        ("method=segment&spatial_bandwidth=6", 3),
        ("method=kmeans&centres=2", 2),
        ("method=kernel&bandwidth=5&columns=0", 2),
    ],
)
def test_a_picture_flattens_from_itself_into_its_segments(channels, query, n_clusters):
    request = ask(f"sample=upload&{query}", flag(*channels))
    (mark,) = drawn(request, "pictures")
    files = content(request, mark)
    original, first, last, mask = (
        np.asarray(Image.open(io.BytesIO(file)))[2:]
        for file in (
            flag(*channels),
            files[: mark["lengths"][0]],
            files[-mark["lengths"][-1] :],
            picture.label_mask(request),
        )
    )
    assert (first == original).all()
    assert np.abs(last.astype(int) - original).max() <= 9
    assert len(np.unique(last[mask == 0], axis=0)) == 1
    assert len(np.unique(mask)) == len(np.unique(mask[:, ::12])) == n_clusters


def test_only_colour_is_rerun_on_parts_and_a_table_cannot_be_segmented():
    assert reruns(ask("sample=upload&method=segment", flag(0, 1, 2))).survival.tolist() == [1, 1]
    with pytest.raises(ValueError, match="no neighbours"):
        reruns(ask("sample=upload&method=segment&spatial_bandwidth=6", flag(0, 1, 2)))
    with pytest.raises(SettingError, match="needs a picture"):
        clustering(ask("sample=blobs&method=segment"))
