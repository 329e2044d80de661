import numpy as np
import pytest

from meanshift_lab.core import mean_shift
from meanshift_lab.core.selection.resampling import mean_shift_stability, stability
from tests.datasets import diagonal_blobs


def far_apart(sizes):
    return diagonal_blobs(sizes, apart=10 * np.sqrt(2))


def by_position(points, weights):
    return np.round(points.sum(axis=1) / 20)


def test_real_clusters_survive_and_a_cut_through_one_does_not():
    points, labels = far_apart([60, 40])
    labels[:25] = 2
    found = mean_shift_stability(points, labels, bandwidth=1.5, repeats=8)
    assert found.survival.tolist() == [0, 1, 0]
    assert found.overlap == pytest.approx([35 / 60, 1, 25 / 60], abs=0.04)
    assert found.changes.tolist() == [1] * 25 + [0] * 75
    assert found.approximation is None


def test_only_points_near_a_moving_border_change_sides():
    points = np.linspace(0, 1, 100)
    found = stability(points, points > 0.5, lambda part, weights: part[:, 0] > np.median(part))
    assert found.survival.tolist() == [1, 1]
    assert found.changes[48:52].min() > 0
    assert not found.changes[np.abs(points - 0.5) > 0.1].any()


def test_no_row_is_repeated_and_weights_are_drawn_as_copies():
    points, labels = far_apart([30, 20])
    calls = []

    def record(part, weights):
        calls.append((len(part), len(np.unique(part, axis=0)), weights))
        return by_position(part, weights)

    stability(points, labels, record, repeats=1)
    stability(points, labels, record, repeats=1, weights=np.arange(50) % 5)
    assert calls[0] == (40, 40, None)
    assert calls[1][2].sum() == 80
    assert set(calls[1][2]) <= {1, 2, 3, 4}


def test_k_follows_the_size_of_the_part():
    points, labels = far_apart([50, 50])
    options = {"k": 45, "blurring": True}
    unscaled = stability(points, labels, lambda part, _: mean_shift(part, **options).labels, repeats=6)
    assert unscaled.survival.max() < 0.5
    assert mean_shift_stability(points, labels, repeats=6, **options).survival.min() > 0.8


def test_a_cluster_too_small_for_the_sample_is_not_judged():
    points, labels = far_apart([30_000, 20_000, 40])
    found = stability(points, labels, by_position)
    assert found.survival == pytest.approx([1, 1, np.nan], nan_ok=True)
    assert (np.isnan(found.changes) == (labels[found.rows] == 2)).all()
    assert "2,000 of the 50,040" in found.approximation
    assert found.approximation.endswith("index of 1.00.")


def test_a_sample_that_clusters_otherwise_than_its_table_says_so():
    points, labels = far_apart([3000, 3000])
    found = stability(points, labels, lambda part, _: part[:, 0] > part[:, 1], repeats=1)
    assert found.approximation.endswith("index of 0.00.")


def test_too_few_rows_are_refused():
    with pytest.raises(ValueError, match="at least 5 rows"):
        stability([1, 2, 3], [0, 0, 1], by_position)
