import numpy as np
import pytest

from meanshift_lab import core
from meanshift_lab.core.kde.kernels import Kernel
from tests import oracles
from tests.datasets import three_blobs


@pytest.mark.parametrize(("n_rows", "n_columns", "error"), [(900, 2, 1e-9), (900, 6, 1e-9), (6000, 2, 0.01)])
@pytest.mark.parametrize("gap", [12, 300])
def test_an_added_kernel_with_long_tails_is_not_cut_off(n_rows, n_columns, error, gap, monkeypatch):
    cauchy = Kernel("Cauchy", "1 / (1 + u²)", "the half-width", lambda squared: 1 / (1 + squared), False, 1.0)
    monkeypatch.setitem(core.KERNELS, "cauchy", cauchy)
    monkeypatch.setitem(oracles.WEIGHTS, "cauchy", lambda u: 1 / (1 + u * u))
    points = three_blobs(n_rows, n_columns, gap)[0]
    run = core.mean_shift(points, bandwidth=0.5, kernel="cauchy", steps=1)
    assert np.abs(run.positions(1) - oracles.kernel_step(points, points, 0.5, "cauchy")).max() < error


@pytest.mark.parametrize("weight", [1e-3, 1e-8, 1e-15])
def test_the_gaussian_falls_to_the_given_weight_at_its_reach(weight):
    assert oracles.WEIGHTS["gaussian"](core.KERNELS["gaussian"].reach(weight)) == pytest.approx(weight, abs=0, rel=1e-9)
