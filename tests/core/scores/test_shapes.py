import numpy as np
import pytest

from meanshift_lab.core import mean_shift
from meanshift_lab.core.run.history import assemble
from meanshift_lab.core.run.state import gather
from meanshift_lab.core.scores.shapes import cluster_shapes


def shapes_of(*parts, weights=None):
    """The shapes at step 0, of parts given in order of falling size."""
    points = np.vstack(parts)
    labels = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    masses = np.ones(len(points)) if weights is None else weights
    return cluster_shapes(assemble(points, weights, [gather(points, masses)], labels=labels))


def normal(n, d=2, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


@pytest.mark.parametrize(("n", "d"), [(300, 1), (300, 2), (100, 30), (20_000, 3)])
def test_equal_round_normals_score_near_one(n, d):
    found = shapes_of(normal(n, d), normal(n, d, seed=1) + 10)
    assert min(found.roundness.min(), found.normality.min(), found.equality.min()) > 0.9
    assert found.estimated_from == (2000 if n > 1000 else None)


def test_each_measure_sees_its_own_fault_only():
    angles = np.linspace(0, 2 * np.pi, 700, endpoint=False)
    ring = np.sqrt(2) * np.c_[np.cos(angles), np.sin(angles)]
    disc = np.sqrt(2 * np.random.default_rng(0).random((600, 1))) * np.random.default_rng(1).permutation(ring)[:600]
    found = shapes_of(normal(900) * [3, 1] / np.sqrt(5), 2 * normal(800, seed=1), ring, disc)
    assert found.roundness[:, 0] == pytest.approx([100 / 82 - 1, 1, 1, 1], abs=0.05)
    assert found.normality[:, 0] == pytest.approx([1, 1, 0, 0.75], abs=0.05)
    assert found.equality[:, 0] == pytest.approx([1, 0.5, 1, 1], abs=0.06)


def test_a_line_is_not_round_but_a_constant_column_is_ignored():
    assert shapes_of(normal(200, 1) * [1, 2]).roundness == pytest.approx(0, abs=1e-9)
    assert shapes_of(normal(200, 3) * [1, 1, 0]).roundness > 0.9


def test_a_weight_is_that_many_copies():
    parts, weights = (normal(60) ** 3, normal(40, seed=1) + 9), np.arange(100.0) % 4
    weighted = shapes_of(*parts, weights=weights)
    copied = shapes_of(*(part.repeat(np.arange(len(part)) % 4, axis=0) for part in parts))
    for name in ("roundness", "normality", "equality"):
        assert getattr(weighted, name) == pytest.approx(getattr(copied, name))


def test_collapsed_clusters_are_gaps_and_tiny_ones_are_left_out():
    run = mean_shift(np.vstack([normal(100), normal(80, seed=1) + 10, [[50, 50]]]), bandwidth=1, blurring=True)
    found = cluster_shapes(run, steps=[0, run.n_steps])
    assert found.clusters.tolist() == [0, 1]
    for measure in (found.roundness, found.normality, found.equality):
        assert np.isnan(measure).tolist() == [[False, True]] * 2
    assert cluster_shapes(mean_shift([1, 2, 3], bandwidth=1)).roundness.size == 0
    assert np.isnan(cluster_shapes(mean_shift([7] * 10)).normality).all()
