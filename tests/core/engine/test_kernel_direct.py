import numpy as np
import pytest

from meanshift_lab.core import Window
from meanshift_lab.core.engine.kernel_direct import DirectSums
from meanshift_lab.core.engine.rules import SETTLED
from meanshift_lab.core.progress import Work
from tests.datasets import ridges
from tests.oracles import kernel_step


@pytest.mark.parametrize("n_columns", [1, 2, 8])
@pytest.mark.parametrize(("n_rows", "diagonal"), [(30, 31.9), (1500, 31.9), (1500, 33), (3000, 300)])
def test_single_precision_errs_by_far_less_than_the_stopping_tolerance(n_rows, diagonal, n_columns):
    random = np.random.default_rng(0)
    points = random.normal(size=(n_rows, n_columns)) + random.choice([-8, 8], (n_rows, 1))
    points = 1e6 + points * diagonal / np.linalg.norm(np.ptp(points, axis=0))
    kernel = Window("gaussian", 1.0).scaled_kernel
    means, _ = DirectSums(points, np.ones(n_rows), kernel, 8, False, Work()).means(points[:300])
    errors = np.linalg.norm(means - kernel_step(points[:300], points, 1.0), axis=1)
    assert errors.max() < SETTLED / 5


@pytest.mark.parametrize(("n_columns", "bandwidth"), [(2, 0.05), (6, 0.2), (14, 0.3)])
def test_a_shorter_reach_saves_work_and_keeps_to_its_tolerance(n_columns, bandwidth):
    points, queries = np.split(ridges(8400, n_columns), [8000])
    sums = DirectSums(points, np.ones(8000), Window("gaussian", bandwidth).scaled_kernel, 5, False, Work())
    before = sums.work_for(queries)
    sums.shorten_reach(0.002)
    errors = np.linalg.norm(sums.means(points[:400])[0] - kernel_step(points[:400], points, bandwidth), axis=1)
    assert sums.work_for(queries) < before
    assert errors.mean() < 0.003 * bandwidth
