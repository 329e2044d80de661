import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import gammainc

from meanshift_lab.core import grow_window
from meanshift_lab.core.variance import Caution, Reason
from tests.datasets import blobs, sample_points


def clusters(seed, sigmas, *others, n=500):
    """A cluster at the origin, then one for each (centre's leading coordinates, sigmas)."""
    rng = np.random.default_rng(seed)
    d = len(sigmas)
    parts = [((), sigmas), *others]
    return np.concatenate([np.pad(at, (0, d - len(at))) + rng.normal(size=(n, d)) * spread for at, spread in parts])


RING = [((6 * np.cos(angle), 6 * np.sin(angle)), 1) for angle in np.arange(6) * np.pi / 3]
SCENES = {
    "lone, 1 column": ([1],),
    "lone, 4 columns": ([1] * 4,),
    "narrow beside wide": ([1, 1], ((15,), 4)),
    "wide beside narrow, 1 column": ([4], ((15,), 1)),
    "wide beside narrow, 5 columns": ([4] * 5, ((15,), 1)),
    "equal, 3 columns": ([1] * 3, ((6,), 1)),
    "surrounded": ([1, 1], *RING),
    "3:1 ellipse": ([3, 1], ((0, 13.5), [3, 1])),
}


@pytest.mark.parametrize("scene", SCENES)
def test_sigma_is_accurate_and_its_interval_honest(scene):
    truth = np.sqrt(np.mean(np.square(SCENES[scene][0])))
    draws = [clusters(seed, *SCENES[scene]) for seed in range(100)]
    trails = [grow_window(points, points[0]) for points in draws]
    errors = np.abs([trail.sigma / truth - 1 for trail in trails])
    assert np.median(errors) <= 0.05
    assert np.quantile(errors, 0.9) <= 0.12
    assert 90 <= sum(trail.interval[0] <= truth <= trail.interval[1] for trail in trails) <= 99
    assert sum(bool(trail.cautions) for trail in trails) <= 5


@pytest.mark.parametrize(("d", "wider"), [(1, 1), (2, 1), (2, 4), (5, 1)])
def test_touching_clusters_are_told_apart_without_labels(d, wider):
    draws = [clusters(seed, [1] * d, ((1.5 * (1 + wider),), wider)) for seed in range(15)]
    errors = np.abs([grow_window(points, [0] * d).sigma - 1 for points in draws])
    assert np.median(errors) <= 0.05
    assert errors.max() <= 0.15


def test_beside_a_neighbour_only_the_shared_window_levels_off():
    trail = grow_window(clusters(0, [1, 1], ((3,), 1), n=3000), [0, 0])
    assert trail.shared.corrected_variance[trail.read :] == pytest.approx(1, rel=0.08)
    assert trail.shared.corrected_variance[-1] == pytest.approx(trail.variance, rel=0.005)
    assert trail.plain.centers[-1] == pytest.approx([1.5, 0], abs=0.1)
    assert trail.plain.raw_variance[-1] > 1.5


@pytest.mark.parametrize("d", [1, 2, 5, 30])
def test_the_furthest_point_of_a_cluster_is_as_good_a_start(d):
    for seed in range(8):
        points = clusters(seed, [1] * d, ((12,), 1))
        fringe = points[np.linalg.norm(points[:500], axis=1).argmax()]
        assert grow_window(points, fringe).sigma == pytest.approx(grow_window(points, [0] * d).sigma, rel=0.02)


def test_a_start_on_the_fringe_facing_a_dense_neighbour_finds_its_own_cluster():
    for seed in range(10):
        assert grow_window(clusters(seed, [4, 4], ((15,), 1)), [10.3, 0]).sigma == pytest.approx(4, rel=0.12)


def test_a_dense_neighbour_inside_the_window_takes_its_own_points():
    trail = grow_window(clusters(0, [4] * 10, ((12,), 1)), [0] * 10)
    assert trail.sigma == pytest.approx(4, rel=0.04)
    assert trail.cautions == ()


@pytest.mark.parametrize("own", [0, 1])
def test_divergence_is_where_the_window_reaches_the_other_cluster(own):
    for seed in range(10):
        points = clusters(seed, [0.5, 0.5], ((5.4,), 1.2))
        trail = grow_window(points, points[500 * own])
        others = points[500 * (1 - own) :][:500]
        taken = (np.linalg.norm(others - trail.plain.centers[:, None], axis=2) <= trail.radii[:, None]).mean(axis=1)
        assert trail.read < trail.divergence < trail.reconvergence
        assert taken[trail.divergence] > 0.02
        assert taken[trail.divergence - 1] < 0.25
        assert taken[trail.reconvergence] > 0.5
        assert np.linalg.norm(trail.shared.centers[trail.read :] - trail.center, axis=1).max() < 0.15 * trail.sigma


def test_a_lone_cluster_never_diverges():
    trail = grow_window(clusters(0, [1, 1]), [1, 1])
    assert (trail.divergence, trail.reconvergence, trail.plain.counts[-1]) == (None, None, 500)


def test_the_arrays_describe_the_windows():
    points = clusters(1, [2], ((20,), 1))
    trail = grow_window(points, [1])
    for i in range(trail.read - 5, trail.divergence):
        radius = trail.radii[i]
        held = points[np.abs(points - trail.plain.centers[i]) <= radius]
        raw = held.var(ddof=1)
        assert (trail.plain.counts[i], trail.plain.centers[i, 0], trail.plain.raw_variance[i]) == pytest.approx(
            (len(held), held.mean(), raw)
        )

        def excess(variance, radius=radius, raw=raw):
            return variance * gammainc(1.5, radius**2 / 2 / variance) / gammainc(0.5, radius**2 / 2 / variance) - raw

        assert trail.plain.corrected_variance[i] == pytest.approx(brentq(excess, 1, 50), rel=1e-3)
    assert trail.plain.displacement[1:] == pytest.approx(np.abs(np.diff(trail.plain.centers[:, 0])), abs=1e-12)
    assert trail.raw_sigma**2 == pytest.approx(trail.plain.raw_variance[trail.read])


def test_the_interval_at_a_radius_covers_the_true_variance():
    trails = [grow_window(clusters(seed, [2, 2], n=300), [0, 0]) for seed in range(100)]
    low, high = np.array([trail.shared.variance_interval[np.searchsorted(trail.radii, 4.5)] for trail in trails]).T
    assert 90 <= ((low < 4) & (high > 4)).sum() <= 99


def test_the_covariance_of_a_tilted_ellipse():
    tilt = np.array([[0.8, 0.6], [-0.6, 0.8]])
    trail = grow_window(clusters(0, [3, 1], n=5000) @ tilt + [7, -2], [8, -2])
    assert trail.covariance == pytest.approx(tilt.T @ np.diag([9, 1]) @ tilt, rel=0.06)
    assert trail.center == pytest.approx([7, -2], abs=0.1)
    assert trail.count == pytest.approx(5000, rel=0.01)


def test_weights_are_copies():
    points = clusters(0, [1, 1], ((7,), 1))
    copies = np.random.default_rng(0).integers(0, 4, len(points))
    weighted, repeated = grow_window(points, [0, 0], weights=copies), grow_window(points.repeat(copies, 0), [0, 0])
    assert weighted.interval == pytest.approx(repeated.interval)
    assert weighted.plain.counts == pytest.approx(repeated.plain.counts)


def test_large_weights_do_not_make_chance_look_real():
    for seed in range(10):
        points = clusters(seed, [1, 1], ((7,), 1))
        trail = grow_window(points, points[0], weights=np.full(1000, 1e4))
        assert (trail.sigma, trail.cautions) == (pytest.approx(1, rel=0.1), ())


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1.7e9)])
def test_units_and_row_order_do_not_matter(scale, offset):
    points = clusters(0, [1, 1], ((7,), 1))
    moved = grow_window(points[::-1] * scale + offset, points[0] * scale + offset)
    assert moved.sigma / scale == pytest.approx(grow_window(points, points[0]).sigma, rel=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(np.round, id="rounded"),
        pytest.param(lambda x: np.c_[x, np.ones(len(x))], id="constant column"),
        pytest.param(lambda x: x * [1, 2, 3], id="collinear"),
    ],
)
def test_awkward_columns(change):
    points = change(clusters(0, [1], ((10,), 1)))
    assert grow_window(points, points[0]).variance == pytest.approx(points[:500].var(axis=0).mean(), rel=0.1)


@pytest.mark.parametrize(("n", "d"), [(20, 2), (40, 200), (500, 200)])
def test_few_points_and_many_columns(n, d):
    points = clusters(0, [1] * d, ((30,), 1), n=n)
    trail = grow_window(points, points[0])
    assert trail.interval[0] < points[:n].std() < trail.interval[1]
    assert trail.cautions == ()


def test_a_sample_of_large_data_keeps_a_small_cluster_whole():
    small = clusters(1, [0.2, 0.2], n=200) + 10
    points = np.r_[clusters(0, [1, 1], n=200_000), small]
    large = grow_window(points, points[0])
    assert large.estimated_from < 40_000
    assert (large.sigma, large.count) == pytest.approx((1, 200_000), rel=0.03)
    assert grow_window(points, small[0]).interval == pytest.approx(grow_window(small, small[0]).interval)


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        ([1, 2, 3], Reason.TOO_FEW),
        ([7] * 40, Reason.TIED),
        ([4] * 5 + [9] * 5, Reason.TIED),
        (np.r_[np.zeros(100), clusters(0, [1])[:, 0] + 20], Reason.TIED),
        (np.c_[np.cos(np.arange(400)), np.sin(np.arange(400))], Reason.HOLLOW),
    ],
)
def test_no_estimate_comes_with_its_reason(points, reason):
    trail = grow_window(points, points[0])
    assert trail.reason == reason
    assert np.isnan([trail.sigma, trail.raw_sigma, *trail.interval, *trail.center]).all()
    assert (
        len(trail.radii)
        == len(trail.plain.centers)
        == len(trail.plain.displacement)
        == len(trail.shared.variance_interval)
    )


@pytest.mark.parametrize(
    ("draw", "caution"),
    [
        (lambda seed: np.random.default_rng(seed).random((800, 2)) - 0.5, Caution.NO_PEAK),
        (lambda seed: np.random.default_rng(seed).laplace(size=(1000, 2)), Caution.LONG_TAILS),
        (lambda seed: np.random.default_rng(seed).gamma(2, size=(500, 2)) - 1, Caution.LOPSIDED),
        (lambda seed: blobs([500, 2000], [[0, 0], [3, 0]], seed=seed)[0], Caution.NO_VALLEY),
        (lambda seed: clusters(seed, [1, 1]) + 30, Caution.START_OUTSIDE),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_cautions_fire_on_bad_data(draw, caution):
    draws = [draw(seed) for seed in range(10)]
    assert sum(caution in grow_window(points, np.zeros(points.shape[1])).cautions for points in draws) >= 9


def test_remarks_print_as_sentences():
    assert str(grow_window([1, 2, 3], [1]).reason).startswith("This cluster has too few points")
    assert str(grow_window(clusters(0, [1, 1]), [30, 30]).cautions).startswith("('The start is in no cluster")


def test_a_piece_of_a_curved_cluster_is_never_given_as_a_cluster():
    points = sample_points("moons")
    for trail in (grow_window(points, start) for start in points[::75]):
        assert trail.reason or trail.cautions


@pytest.mark.parametrize("start", [[0], [0, np.nan], "middle", None])
def test_a_bad_start_is_refused(start):
    with pytest.raises(ValueError, match="each of the 2 columns"):
        grow_window(clusters(0, [1, 1]), start)
