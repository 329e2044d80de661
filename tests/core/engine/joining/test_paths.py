import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import mean_shift
from meanshift_lab.core.engine import strategy
from meanshift_lab.core.engine.strategy import JOINED
from tests.datasets import ridges
from tests.oracles import kernel_step, plain_clusters, plain_path

POINTS = ridges(6000, 4)
ROWS = np.arange(0, 6000, 40)


@pytest.fixture(scope="module")
def run():
    return mean_shift(POINTS, bandwidth=0.3)


@pytest.mark.parametrize(
    ("kernel", "bandwidth", "least"), [("gaussian", 0.25, 0.95), ("epanechnikov", 0.8, 0.95), ("flat", 0.7, 0.9)]
)
def test_clusters_are_those_of_plain_mean_shift(kernel, bandwidth, least):
    weights = np.random.default_rng(0).integers(0, 4, len(POINTS)).astype(float)
    run = mean_shift(POINTS, kernel=kernel, bandwidth=bandwidth, weights=weights)
    expected = plain_clusters(POINTS, ROWS, bandwidth, kernel, weights)
    assert (run.approximation, run.stop) == (JOINED, "converged")
    assert len(set(expected)) > 3
    assert adjusted_rand_score(expected, run.labels[ROWS]) >= least


def test_a_real_table_has_the_clusters_of_plain_mean_shift(shared):
    table = pd.read_csv(shared / "large" / "air.csv.gz")
    points = ((table - table.mean()) / table.std()).to_numpy()
    run = mean_shift(points)
    expected = plain_clusters(points, ROWS, run.window(0).bandwidth)
    assert adjusted_rand_score(expected, run.labels[ROWS]) >= 0.95


def test_neighbour_runs_agree_with_the_exact_run(monkeypatch):
    exact = mean_shift(POINTS[:2500], k=150)
    monkeypatch.setattr(strategy, "MOST_WORK", 1e8)
    joined = mean_shift(POINTS[:2500], k=150)
    assert (exact.approximation, joined.approximation) == (None, JOINED)
    assert adjusted_rand_score(exact.labels, joined.labels) >= 0.95


def test_every_row_has_a_path_near_its_own(run):
    for step, expected in enumerate(plain_path(POINTS, 12, rows=ROWS, bandwidth=0.3)):
        errors = np.linalg.norm(run.positions(step, ROWS) - expected, axis=1) / 0.3
        assert np.median(errors) < 0.15
        assert np.quantile(errors, 0.95) < 0.5
    assert_allclose(run.positions(run.n_steps), run.modes[run.labels], atol=0.03)
    assert_allclose(kernel_step(run.modes, POINTS, 0.3), run.modes, atol=0.003)


def test_a_number_of_steps_cuts_or_pads_the_same_paths(run):
    short, long = (mean_shift(POINTS, bandwidth=0.3, steps=steps) for steps in (8, 3000))
    assert (short.n_steps, short.converged, long.n_steps, long.converged) == (8, False, 3000, True)
    assert_array_equal(short.positions(8), run.positions(8))
    assert_array_equal(long.labels, run.labels)


def test_shift_scale_and_row_order_change_nothing(run):
    order = np.random.default_rng(1).permutation(len(POINTS))
    assert_array_equal(mean_shift(POINTS[order] * 30 + 1e4, bandwidth=9).labels, run.labels[order])


def test_the_number_of_cores_changes_no_digit(monkeypatch):
    runs = []
    for cores in (1, 8):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        runs.append(mean_shift(POINTS, bandwidth=0.5))
    assert_array_equal(runs[0].positions(3), runs[1].positions(3))
    assert_array_equal(runs[0].modes, runs[1].modes)


def test_fill_values_and_outliers_are_clusters_of_their_own(run):
    far = np.vstack([np.full((300, 4), 9.97e36), [[1e9, 0, 0, 0]], [[40, 0, 0, 0]]])
    labels = mean_shift(np.vstack([POINTS, far]), bandwidth=0.3).labels
    assert np.bincount(labels)[labels[-3:]].tolist() == [300, 1, 1]
    assert adjusted_rand_score(run.labels, labels[: len(POINTS)]) >= 0.97
