import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import haversine_distances

from meanshift_lab.data import draw, labelled_csv, prepare, table_from_frame


def correlated(n_rows, n_columns, seed=0):
    random = np.random.default_rng(seed)
    mixing = random.normal(size=(n_columns, n_columns)) / np.arange(1, n_columns + 1)[:, None]
    return pd.DataFrame(5 + random.normal(size=(n_rows, n_columns)) @ mixing).add_prefix("x")


def places(latitude, longitude, spread):
    random = np.random.default_rng(1)
    east = (longitude + random.uniform(-spread, spread, 80) + 180) % 360 - 180
    return pd.DataFrame({"Lng": east, "start_lat": (latitude + random.uniform(-spread, spread, 80) / 3)})


def test_positive_columns_get_the_logarithm_and_the_others_arcsinh():
    frame = pd.DataFrame({"a": [1, 10, 100], "count": [0, 1, 50], "gain": [-2, 3, 900]})
    prepared = prepare(frame, list(frame), scaling="none", log=True)
    expected = [np.log(frame.a), np.arcsinh(frame["count"]), np.arcsinh(frame.gain / 4)]
    np.testing.assert_allclose(prepared.points.T, expected)
    assert prepared.axes == ("log a", "arcsinh(count)", "arcsinh(gain / 4)")
    np.testing.assert_allclose(prepare(frame / 1000, list(frame), scaling="none", log=True).points.T[1:], expected[1:])


def test_arcsinh_does_not_split_noise_around_zero():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"signal": np.append(random.normal(0, 80, 20_000), random.lognormal(9, 0.3, 20_000))})
    counts, _ = np.histogram(prepare(frame, log=True).points[:20_000], bins=np.linspace(-1, 1, 6))
    assert counts.argmax() == 2


def test_standardised_rows_give_the_correlation_distance():
    frame = correlated(30, 6)
    frame.iloc[4] = 2.0
    prepared = prepare(frame, scaling="rows")
    assert (prepared.left_out, prepared.is_columnwise) == (1, False)
    np.testing.assert_allclose(pdist(prepared.points, "sqeuclidean") / 12, pdist(frame.drop(4), "correlation"))
    np.testing.assert_allclose(prepared.from_original(prepared.to_original(prepared.points)), prepared.points)


def test_sphering_gives_the_mahalanobis_distance_even_with_a_redundant_column():
    frame = correlated(50, 4) * [1, 1e6, 1e-6, 1]
    expected = pdist(frame / frame.std(), "mahalanobis") * np.sqrt(50 / 49)
    for table in (frame, frame.assign(both=frame.x0 + frame.x3)):
        prepared = prepare(table, scaling="sphere")
        np.testing.assert_allclose(pdist(prepared.points), expected)
        np.testing.assert_allclose(prepared.to_original(prepared.points), table)


@pytest.mark.parametrize(("latitude", "longitude", "spread"), [(60, 10, 8), (-17, 180, 5), (88, 0, 5), (0, 0, 180)])
def test_latitude_and_longitude_are_clustered_on_the_globe(latitude, longitude, spread):
    frame = places(latitude, longitude, spread)
    prepared = prepare(frame)
    assert (prepared.scaling, prepared.coordinates) == ("globe", ("start_lat", "Lng"))
    arcs = haversine_distances(np.radians(frame[["start_lat", "Lng"]]))[np.triu_indices(80, 1)]
    expected = 6371 * (2 * np.sin(arcs / 2) if spread == 180 else arcs)
    np.testing.assert_allclose(pdist(prepared.points), expected, rtol=0.01)
    np.testing.assert_allclose(prepared.to_original(prepared.points), frame)
    east, north = np.diff(prepared.from_original([[longitude, latitude], [longitude, latitude + 0.1]]), axis=0)[0, :2]
    assert north > abs(east)


def test_the_globe_is_only_for_degrees():
    frame = places(50, 10, 5)
    assert prepare(frame * 10).coordinates is None
    assert prepare(frame.assign(depth=frame.Lng**2)).scaling != "globe"
    assert prepare(frame.assign(depth=frame.Lng**2), scaling="globe").columns == ("Lng", "start_lat")
    assert prepare(places(50, 120, 5).set_axis(["a", "b"], axis=1), scaling="globe").coordinates == ("b", "a")


def test_a_wide_table_with_few_rows_keeps_every_distance():
    frame = correlated(20, 300)
    prepared = prepare(frame)
    assert (len(prepared.columns), prepared.points.shape, prepared.axes[0]) == (300, (20, 19), "principal axis 1")
    np.testing.assert_allclose(pdist(prepared.points), pdist(frame / prepared.scale))
    np.testing.assert_allclose(prepared.to_original(prepared.points), frame)
    assert "all of the variance" in prepared.notes[-1]


@pytest.mark.parametrize("exact_side", [1_500, 100])
def test_a_wide_table_is_reduced_to_its_leading_axes(exact_side, monkeypatch):
    monkeypatch.setattr("meanshift_lab.data.transforms.MAX_EXACT_SIDE", exact_side)
    frame = correlated(400, 300) + np.random.default_rng(1).normal(0, 0.5, (400, 300))
    prepared, reference = prepare(frame, scaling="none"), PCA(200, svd_solver="full").fit(frame)
    np.testing.assert_allclose(np.abs(prepared.points[:, :5]), np.abs(reference.transform(frame)[:, :5]), atol=1e-5)
    held = prepared.points.var(axis=0).sum() / frame.var(ddof=0).sum()
    assert held == pytest.approx(reference.explained_variance_ratio_.sum(), abs=0.002)
    assert f"{held:.1%} of the variance" in prepared.notes[-1]


def test_filled_gaps_get_the_median_and_are_marked_in_the_export():
    frame = pd.DataFrame({"a": [1, np.nan, 2, 4, 9, np.nan], "filled": [5, 6, np.inf, 8, 1, np.nan]})
    prepared = prepare(frame, list(frame), scaling="none", fill=True)
    assert prepared.points.tolist() == [[1, 5], [3, 6], [2, 5.5], [4, 8], [9, 1]]
    raw = labelled_csv(table_from_frame(frame, "t"), prepared, [0] * 5, {"A": prepared.points[:, 0] > 5})
    exported = pd.read_csv(io.BytesIO(raw))
    pd.testing.assert_frame_equal(exported[["a", "filled"]], frame)
    assert exported.iloc[:5, 2:].to_dict("list") == {
        "cluster": [0] * 5,
        "A_2": [0, 0, 0, 0, 1],
        "filled_2": [0, 1, 1, 0, 0],
    }


@pytest.mark.parametrize("columns", [None, ["x0", "x1", "x2", "x3"]])
def test_labels_and_weights_are_never_clustered(columns):
    assert prepare(correlated(30, 4).abs(), columns, labels="x1", weights="x2").columns == ("x0", "x3")


def test_weights_that_are_shares_count_as_many_rows_as_there_are():
    frame = correlated(4, 2).assign(share=[0.1, 0.2, 0.3, 0.4])
    np.testing.assert_allclose(prepare(frame, weights="share").weights, [0.4, 0.8, 1.2, 1.6])


@pytest.mark.parametrize("options", [{"scaling": "sphere"}, {"scaling": "globe"}, {"scaling": "robust", "log": True}])
def test_drawn_points_become_rows_under_each_transform(options):
    table = table_from_frame(places(50, 0, 5), "t")
    table, drawn = draw(table, prepare(table.frame, **options), [("spray", 0.2, 1, 1)])
    np.testing.assert_allclose(drawn.from_original(table.frame), drawn.points, atol=1e-9)
    assert len(drawn.filled) == len(drawn.points) == 90


def test_drawing_on_the_whole_globe_is_refused():
    table = table_from_frame(places(0, 0, 180), "t")
    with pytest.raises(ValueError, match="flat map"):
        draw(table, prepare(table.frame), [("spray", 0.2, 1, 1)])


@pytest.mark.parametrize(
    ("frame", "options", "cause"),
    [
        (correlated(9, 2), {"scaling": "rows"}, "at least 3 columns"),
        (correlated(5, 8), {"scaling": "sphere"}, "more rows than columns"),
        (correlated(9, 2) * 100, {"scaling": "globe"}, "in degrees"),
        (correlated(9, 2), {"columns": ["x0"], "labels": "x0"}, "besides the known labels"),
        (correlated(9, 2), {"labels": "nope"}, "no column “nope”"),
        (correlated(9, 2).assign(x1=np.nan), {"columns": ["x0", "x1"], "fill": True}, "no value to fill"),
    ],
)
def test_refusals(frame, options, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(frame, **options)
