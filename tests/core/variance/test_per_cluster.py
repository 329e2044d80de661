import numpy as np
import pytest

from meanshift_lab.core import cluster_variances
from meanshift_lab.core.variance.per_cluster import OTHER_POINTS, ellipse_outline
from meanshift_lab.core.variance.trail import TOO_FEW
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


def test_labels_that_cut_a_cluster_shrink_only_the_plain_figure():
    points, _ = in_a_row(1, [800], [1])
    for row in cluster_variances(points, points[:, 0] > 0).clusters:
        assert row.plain.sigma < 0.7
        assert (row.trail.sigma, row.grouped.sigma) == pytest.approx((1, 1), rel=0.1)
        assert OTHER_POINTS in row.trail.cautions


@pytest.mark.parametrize("d", [1, 2, 5])
def test_a_window_that_takes_in_a_smaller_cluster_is_flagged(d):
    points, _ = in_a_row(d, [800], [1])
    largest = cluster_variances(points, points[:, 0] > np.quantile(points[:, 0], 0.82)).clusters[0]
    assert largest.trail.count == pytest.approx(800, rel=0.05)
    assert OTHER_POINTS in largest.trail.cautions


@pytest.mark.parametrize("d", [1, 2, 5])
def test_the_tails_of_a_neighbour_are_not_flagged(d):
    for row in cluster_variances(*in_a_row(d, [500, 500], [1, 1], gap=6)).clusters:
        assert OTHER_POINTS not in row.trail.cautions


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
    assert row.trail.reason == TOO_FEW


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
