import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from meanshift_lab import data
from meanshift_lab.core import cluster_variances, grow_window
from meanshift_lab.core.variance import Caution, Reason, ellipse_outline
from tests.datasets import blobs


def in_a_row(d, sizes, sigmas, gap=60):
    return blobs(sizes, np.outer(gap * np.arange(len(sizes)), np.eye(d)[0]), sigmas)


@pytest.mark.parametrize("d", [1, 2, 8, 40])
def test_three_estimates_agree_on_separate_clusters_largest_first(d):
    points, labels = in_a_row(d, [300, 500, 400], [1, 3, 0.5])
    table = cluster_variances(points, labels)
    assert [row.label for row in table.clusters] == [1, 2, 0]
    assert (table.n_clusters, table.grouped_from) == (3, None)
    for row in table.clusters:
        own = points[labels == row.label]
        sigma = np.sqrt(own.var(axis=0).mean())
        assert (row.trail.sigma, row.grouped.sigma) == pytest.approx((sigma, sigma), rel=0.05)
        assert row.plain.column_sigmas == pytest.approx(own.std(axis=0, ddof=1))
        assert row.plain.center == pytest.approx(own.mean(axis=0))
        assert (labels[row.start], row.trail.cautions) == (row.label, ())


def touching(d, sizes, wider, seed):
    """Clusters 1.5 (σ₁ + σ₂) apart, labelled by the nearer centre."""
    gap = 1.5 * (1 + wider)
    points, _ = blobs(sizes, np.outer([0, gap], np.eye(d)[0]), [1, wider], seed)
    return points, points[:, 0] > gap / 2


@pytest.mark.parametrize(
    ("d", "sizes", "wider"), [(1, [500, 500], 1), (1, [500, 2000], 4), (2, [500, 2000], 1), (5, [500, 500], 4)]
)
def test_touching_clusters_get_an_accurate_sigma_and_an_honest_interval(d, sizes, wider):
    draws = (touching(d, sizes, wider, seed) for seed in range(100))
    trails = [grow_window(points, [0] * d, labels=labels) for points, labels in draws]
    assert np.median([abs(trail.sigma - 1) for trail in trails]) <= 0.05
    assert 90 <= sum(trail.interval[0] <= 1 <= trail.interval[1] for trail in trails) <= 99


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("scatter", [0.1, 30], ids=["in a heap", "scattered"])
def test_gross_outliers_hardly_move_sigma(d, scatter):
    for seed in range(5):
        points, labels = touching(d, [500, 500], 1, seed)
        dirty = np.r_[points, np.random.default_rng(seed).normal(-12, scatter, (10, d))]
        clean = grow_window(points, [0] * d, labels=labels).sigma
        assert grow_window(dirty, [0] * d, labels=dirty[:, 0] > 1.5).sigma == pytest.approx(clean, rel=0.05)


@pytest.mark.parametrize("name", ["iris", "penguins", "wine", "seeds", "banknote"])
def test_real_classes_get_their_own_sigma(shared, name):
    frame = pd.read_csv(shared / "real" / f"{name}.csv.gz").dropna()
    classes, points = frame.pop("label").to_numpy(), data.prepare(frame).points
    by_class = pd.DataFrame(points).groupby(classes)
    own = np.sqrt(by_class.var().mean(axis=1)).to_numpy()
    for row in cluster_variances(points, cdist(points, by_class.mean()).argmin(axis=1)).clusters:
        assert row.trail.sigma == pytest.approx(own[row.label], rel=0.1)


@pytest.mark.parametrize("n", [300, 30_000])
def test_a_start_from_any_point_gives_the_estimate_of_its_cluster(n):
    points, labels = touching(2, [n, n], 2, 0)
    table = {row.label: row.trail for row in cluster_variances(points, labels).clusters}
    for point in (0, n, points[:, 0].argmin(), np.abs(points[:, 0] - 2.25).argmin()):
        trail, own = grow_window(points, points[point], labels=labels), table[labels[point]]
        assert (trail.interval, trail.cautions) == (own.interval, own.cautions)


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("level", [0.5, 0.82])
def test_labels_that_cut_one_cloud_give_no_confident_sigma(d, level):
    points, _ = in_a_row(d, [800], [1])
    for row in cluster_variances(points, points[:, 0] > np.quantile(points[:, 0], level)).clusters:
        assert {Caution.BLENDED, Caution.NO_VALLEY} & set(row.trail.cautions)


@pytest.mark.parametrize("gap", [2, 3, 4])
def test_grouped_sigma_is_never_that_of_two_clusters_together(gap):
    for row in cluster_variances(*in_a_row(1, [400, 400], [1, 1], gap)).clusters:
        assert np.isnan(row.grouped.sigma) or row.grouped.count == pytest.approx(400, rel=0.18)


def test_a_ring_has_no_sigma_and_takes_no_share_of_the_cluster_inside_it():
    points, labels = blobs([500, 2000], [[0, 0], [0, 0]], [1, 0.2])
    points[500:] += 4.5 * np.c_[np.cos(np.arange(2000)), np.sin(np.arange(2000))]
    ring, inner = (row.trail for row in cluster_variances(points, labels).clusters)
    assert (ring.reason, ring.read) == (Reason.HOLLOW, None)
    assert inner.sigma == pytest.approx(points[:500].std(), rel=0.01)


def test_a_small_cluster_beside_a_huge_one_is_measured_as_well_as_without_sampling():
    points, labels = in_a_row(2, [300_000, 300], [1, 0.5], gap=5.5)
    trail = grow_window(points, [5.5, 0], labels=points[:, 0] > 4)
    assert trail.estimated_from < 20_000
    assert trail.sigma == pytest.approx(np.sqrt(points[labels == 1].var(axis=0).mean()), rel=0.03)


def test_awkward_tables_give_a_finite_interval_or_a_reason():
    random = np.random.default_rng(0)
    for _ in range(30):
        n, d = random.choice([12, 40, 200]), random.choice([1, 2, 7, 40])
        points = random.standard_t(random.choice([1, 30]), (n, d)).round(random.choice([0, 8]))
        points *= random.random((n, random.choice([1, d]))) < random.choice([0.1, 0.6, 1])
        for labels in (None, random.integers(0, 3, n), points[:, 0] > 0):
            trail = grow_window(points, points[0], labels=labels)
            assert trail.reason or 0 < trail.interval[0] < trail.sigma < trail.interval[1] < np.inf


def test_weights_are_copies():
    points, labels = in_a_row(2, [200, 150], [1, 2])
    copies = np.random.default_rng(1).integers(0, 4, len(points))
    weighted = cluster_variances(points, labels, weights=copies)
    repeated = cluster_variances(points.repeat(copies, 0), labels.repeat(copies))
    for one, other in zip(weighted.clusters, repeated.clusters, strict=True):
        assert one.plain.covariance == pytest.approx(other.plain.covariance)
        assert one.grouped.covariance == pytest.approx(other.grouped.covariance)
        assert one.trail.covariance == pytest.approx(other.trail.covariance)


def test_a_sample_stands_for_large_clusters_and_keeps_small_ones():
    points, labels = in_a_row(3, [30_000, 100], [1, 2])
    table = cluster_variances(points, labels)
    assert table.grouped_from <= 4000
    assert table.clusters[0].plain.covariance == pytest.approx(np.cov(points[labels == 0].T))
    assert [row.grouped.count for row in table.clusters] == pytest.approx([30_000, 100], rel=0.03)
    assert [row.grouped.sigma for row in table.clusters] == pytest.approx([1, 2], rel=0.1)


def test_single_points_have_no_variance_and_only_the_largest_are_measured():
    table = cluster_variances([1, 5, 9], [0, 1, 2], most=2)
    assert (len(table.clusters), table.n_clusters) == (2, 3)
    row = table.clusters[0]
    assert np.isnan([row.plain.sigma, row.grouped.sigma, row.trail.sigma]).all()
    assert row.trail.reason is Reason.TOO_FEW


def test_progress_rises_to_one():
    fractions = []
    cluster_variances(*in_a_row(2, [200, 150], [1, 2]), progress=fractions.append)
    assert fractions[0] < 0.5
    assert fractions[-1] == 1
    assert (np.diff(fractions) >= -1e-12).all()


def test_an_outline_lies_at_its_mahalanobis_distance():
    covariance = np.array([[4, 1, 1.5], [1, 2, 0], [1.5, 0, 1]])
    offsets = ellipse_outline(np.array([1, 2, 3]), covariance, np.eye(3)[:, [0, 2]], sigmas=2) - [1, 3]
    assert (offsets @ np.linalg.inv([[4, 1.5], [1.5, 1]]) * offsets).sum(axis=1) == pytest.approx(4)
