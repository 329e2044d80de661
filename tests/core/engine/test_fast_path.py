import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from scipy.stats import norm, qmc
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import choose_bandwidth, mean_shift
from meanshift_lab.core.engine import strategy
from meanshift_lab.core.numerics.neighbour_search import nearest
from tests.datasets import every_mode, mode_name, three_blobs
from tests.oracles import plain_path

KINDS = ["overlapping", "skewed", "heavy-tailed", "outlier"]


def awkward(kind, n_rows, n_columns):
    rng = np.random.default_rng(7)
    shape = (n_rows, n_columns)
    points, gap = {
        "overlapping": (rng.normal(size=shape), 3.5),
        "skewed": (rng.gamma(2, size=shape), 7),
        "heavy-tailed": (rng.standard_t(2, size=shape), 6),
        "outlier": (rng.normal(size=shape), 4),
    }[kind]
    points[::2, 0] += gap
    if kind == "outlier":
        points[0] = 1e9
    return points


def exact_run(points, monkeypatch, **options):
    with monkeypatch.context() as patch:
        patch.setattr(strategy, "EXACT_ROWS", len(points))
        run = mean_shift(points, **options)
    assert run.approximation is None
    return run


def assert_close_paths(run, path, rows=None):
    for step, expected in enumerate(path):
        errors = np.linalg.norm(run.positions(step, rows) - expected, axis=1)
        assert np.mean(errors <= 0.05 * run.window(0).bandwidth) >= 0.99


def assert_matches_exact(points, monkeypatch, **options):
    fast, exact = mean_shift(points, **options), exact_run(points, monkeypatch, **options)
    assert fast.approximation
    assert adjusted_rand_score(exact.labels, fast.labels) >= 0.99
    assert_close_paths(fast, [exact.positions(step) for step in range(min(5, fast.n_steps, exact.n_steps) + 1)])


@pytest.mark.parametrize("blurring", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("kernel", "n_columns"), [("gaussian", 2), ("flat", 2), ("epanechnikov", 1), ("biweight", 3), ("gaussian", 5)]
)
def test_fast_path_matches_exact(kernel, n_columns, kind, blurring, monkeypatch):
    points = awkward(kind, 3000, n_columns)
    bandwidth = choose_bandwidth(points, kernel) * (1.5 if n_columns > 2 else 1)
    assert_matches_exact(points, monkeypatch, kernel=kernel, bandwidth=bandwidth, blurring=blurring)


@pytest.mark.parametrize(("n_columns", "bandwidth"), [(2, 2), (3, 2.5), (10, 4.5)])
def test_fast_path_matches_exact_where_steps_contract_quickly(n_columns, bandwidth, monkeypatch):
    assert_matches_exact(three_blobs(5000, n_columns, gap=7)[0], monkeypatch, kernel="flat", bandwidth=bandwidth)


def test_fast_path_matches_exact_with_weights_and_a_cut_off(monkeypatch):
    weights = np.random.default_rng(0).exponential(size=4000)
    assert_matches_exact(awkward("skewed", 4000, 2), monkeypatch, bandwidth=1, radius=2, weights=weights)


@pytest.mark.parametrize(
    ("kind", "kernel", "n_columns"),
    [("overlapping", "flat", 2), ("skewed", "gaussian", 3), ("heavy-tailed", "gaussian", 2), ("outlier", "flat", 1)],
)
def test_large_runs_match_the_definition(kind, kernel, n_columns):
    points = awkward(kind, 100_000, n_columns)
    run = mean_shift(points, kernel=kernel, steps=5)
    assert "Rand" not in run.approximation
    rows = np.arange(0, len(points), 999)
    assert_close_paths(run, plain_path(points, 5, rows=rows, kernel=kernel, bandwidth=run.window(0).bandwidth), rows)


def test_coarser_cells_late_in_a_long_run_keep_the_labels(monkeypatch):
    points = awkward("overlapping", 100_000, 2)
    coarse = mean_shift(points, bandwidth=0.25)
    monkeypatch.setattr("meanshift_lab.core.engine.rules._MANY_PLACES", np.inf)
    fine = mean_shift(points, bandwidth=0.25)
    assert coarse.nbytes < fine.nbytes
    assert adjusted_rand_score(fine.labels, coarse.labels) >= 0.99


def test_clusters_far_apart_share_one_lattice():
    points, truth = three_blobs(60_000, gap=5000)
    run = mean_shift(points, bandwidth=1.5)
    assert "Rand" not in run.approximation
    assert adjusted_rand_score(truth, run.labels) == 1


@pytest.mark.parametrize("options", every_mode(0.6, 60), ids=mode_name)
def test_large_runs_ignore_shift_scale_and_row_order(options):
    points = three_blobs(2400, gap=7)[0]
    order = np.random.default_rng(1).permutation(len(points))
    larger = {name: value * 30 if name in ("bandwidth", "radius") else value for name, value in options.items()}
    assert_array_equal(
        mean_shift(points[order] * 30 + 1e4, **larger).labels, mean_shift(points, **options).labels[order]
    )


@pytest.mark.parametrize(("n_rows", "n_columns"), [(2000, 1), (2000, 2), (200_000, 1), (100_000, 2), (50_000, 3)])
@pytest.mark.parametrize(("bandwidth", "steps"), [(0.25, 4), (0.6, 2), (1, 1), (2, 1), (5, 1)])
def test_blurring_follows_the_exact_variance_step(n_rows, n_columns, bandwidth, steps):
    # Evenly spread normal points, so that sampling noise does not hide the engine's own error.
    points = norm.ppf(qmc.Halton(n_columns, seed=0).random(n_rows))
    run = mean_shift(points, bandwidth=bandwidth, blurring=True, steps=steps)
    assert (run.approximation is None) == (n_rows == 2000)
    for step in range(steps):
        sigma, after = (np.sqrt(run.positions(t).var(axis=0).mean()) for t in (step, step + 1))
        assert after == pytest.approx(sigma**3 / (sigma**2 + bandwidth**2), rel=0.015)


def test_many_rows_at_few_places_are_exact():
    points = np.round(three_blobs(60_000)[0])
    places, counts = np.unique(points, axis=0, return_counts=True)
    run = mean_shift(points, bandwidth=1.5)
    assert run.approximation is None
    assert_allclose(run.modes, mean_shift(places, bandwidth=1.5, weights=counts).modes)


def test_dust_is_labelled_row_by_row():
    run = mean_shift(three_blobs(40_000)[0], bandwidth=1e-7)
    assert len(run.modes) == 40_000


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_columns", [1, 2, 12])
def test_nearest_matches_a_kd_tree(kind, n_columns):
    points = awkward(kind, 6000, n_columns)
    distances = np.linalg.norm(points - points[:500][nearest(points, points[:500])], axis=1)
    assert_allclose(distances, KDTree(points[:500]).query(points)[0], atol=2e-3)


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov"])
def test_tails_left_off_the_lattice_match_the_definition(kernel, monkeypatch):
    points = awkward("heavy-tailed", 120_000, 2)
    monkeypatch.setattr("meanshift_lab.core.kde.lattice._MOST_NODES", 1_000_000)
    run = mean_shift(points, kernel=kernel, steps=3)
    assert "Rand" not in run.approximation
    rows = np.argsort(-np.abs(points[:, 1]))[:1200:12]
    assert_close_paths(run, plain_path(points, 3, rows=rows, kernel=kernel, bandwidth=run.window(0).bandwidth), rows)
