import numpy as np
import pytest

from meanshift_lab import core
from meanshift_lab.core.engine import follow_start, shifted
from meanshift_lab.core.kde import ScaledKernel
from meanshift_lab.core.landscape import hill_on_grid, map_basins

SHADOWS = {
    "gaussian": lambda u2: np.exp(-u2 / 2) / (2 * np.pi),
    "flat": lambda u2: 2 / np.pi * (1 - u2).clip(0),
    "epanechnikov": lambda u2: 3 / np.pi * (1 - u2).clip(0) ** 2,
    "biweight": lambda u2: 4 / np.pi * (1 - u2).clip(0) ** 3,
}
RNG = np.random.default_rng(0)
POINTS = RNG.normal(size=(150, 2)) * 0.7 + RNG.choice([-2, 2], (150, 2))
WEIGHTS = RNG.integers(1, 4, 150).astype(float)


def nodes(x, y):
    return np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)


@pytest.mark.parametrize("name", core.KERNELS)
def test_the_hill_is_the_estimate_made_with_the_kernels_shadow(name):
    x, y, h = np.linspace(-2, 5, 90), np.linspace(-4, 4, 101), 1.3
    squared = ((nodes(x, y)[:, :, None] - POINTS) ** 2).sum(axis=-1) / h**2
    expected = SHADOWS[name](squared) @ WEIGHTS / WEIGHTS.sum() / h**2
    found = hill_on_grid(POINTS, WEIGHTS, ScaledKernel(core.KERNELS[name], h, None), x, y)
    assert np.abs(found - expected).max() < 0.01 * expected.max()


@pytest.mark.parametrize("options", [{"kernel": name} for name in core.KERNELS] + [{"radius": 1.5}])
def test_the_arrows_point_straight_uphill(options):
    run, x = core.mean_shift(POINTS, bandwidth=1.2, weights=WEIGHTS, **options), np.linspace(-3, 3, 241)
    slopes = np.stack(np.gradient(hill_on_grid(POINTS, WEIGHTS, run.window(0).scaled_kernel, x, x)), axis=-1)
    starts, slopes = nodes(x, x)[5::10, 5::10].reshape(-1, 2), slopes[5::10, 5::10].reshape(-1, 2)
    moves = shifted(run, 0, starts) - starts
    is_steep = np.linalg.norm(slopes, axis=1) > 0.3 * np.linalg.norm(slopes, axis=1).max()
    cosines = (moves * slopes).sum(axis=1)[is_steep] / np.prod(np.linalg.norm([moves, slopes], axis=2), axis=0)[
        is_steep
    ]
    assert cosines.min() > 0.98


@pytest.mark.parametrize("options", [{"bandwidth": 1.0}, {"bandwidth": 1.0, "blurring": True}, {"k": 30}])
def test_a_probe_on_a_row_takes_the_rows_path(options):
    run = core.mean_shift(POINTS, **options)
    climb = follow_start(run, POINTS[7])
    for step in range(3):
        np.testing.assert_allclose(climb[step].position, run.positions(step, [7])[0], atol=1e-6)
    np.testing.assert_allclose(climb[-1].position, run.positions(run.n_steps, [7])[0], atol=1e-2)


def test_the_map_asks_little_and_finds_a_basin_that_only_a_row_reveals():
    x, asked = np.linspace(-4, 4, 257), []
    island = np.array([1.27, -2.23])

    def label_of(places):
        asked.append(len(places))
        return np.where(np.linalg.norm(places - island, axis=1) < 0.15, 2, places[:, 1] > np.sin(places[:, 0]))

    found = map_basins(label_of, x, x, np.array([island, [50, 50]]), np.array([2, 1]))
    assert sum(asked) < 0.04 * found.size
    assert (found != label_of(nodes(x, x).reshape(-1, 2)).reshape(found.shape)).sum() < 10
    assert (found == 2).sum() > 60
