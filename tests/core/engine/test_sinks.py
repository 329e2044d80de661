import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import mean_shift
from meanshift_lab.data import SAMPLES, load_sample
from tests.datasets import every_mode, mode_name, three_blobs
from tests.oracles import kernel_step, neighbour_step


def test_a_central_sink_gives_the_broken_rings_five_clusters():
    sample, frame = SAMPLES["broken_ring"], load_sample("broken_ring").frame
    options = {"k": 200, "statistic": "median", "blurring": True}
    points = frame[list(sample.columns)].to_numpy()
    assert len(mean_shift(points, **options).modes) == 4
    assert adjusted_rand_score(frame[sample.labels], mean_shift(points, sinks=[((0, 0), 0.09)], **options).labels) == 1


@pytest.mark.parametrize("options", every_mode(1.0, 15), ids=mode_name)
def test_absorbed_points_stop_form_one_cluster_and_attract_no_others(options):
    points, _ = three_blobs(150, gap=4)
    center = mean_shift(points, steps=1, **options).positions(1)[6]
    run = mean_shift(points, sinks=[(center, 0.15)], steps=4, **options)
    rule = {name: value for name, value in options.items() if name != "blurring"}
    expected = points.copy()
    for step in range(5):
        is_held = np.linalg.norm(expected - center, axis=1) <= 0.15
        assert_allclose(run.positions(step), expected, atol=1e-8)
        assert_array_equal(run.frozen(step), is_held)
        free = expected[~is_held]
        sources = free if options["blurring"] else points[~is_held]
        if "k" in rule:
            expected[~is_held] = neighbour_step(free, sources, leave_out=options["blurring"], **rule)
        else:
            expected[~is_held] = kernel_step(free, sources, **rule)
    assert run.frozen(0).sum() < is_held.sum()
    assert_array_equal(run.labels == run.labels[is_held][0], is_held)


@pytest.mark.parametrize("options", every_mode(1.0, 15), ids=mode_name)
@pytest.mark.parametrize("n_rows", [60, 3000])
def test_sinks_may_hold_everything_or_nothing(options, n_rows):
    points, truth = three_blobs(n_rows)
    run = mean_shift(points, sinks=[((0, 0), 5.5), ((0, 0), 100), ((-500, 0), 1)], **options)
    assert run.converged
    assert_array_equal(run.labels, truth == 0)
    assert_array_equal(run.positions(run.n_steps), points)


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_crystallisation_keeps_collapsed_blobs_apart(n_rows):
    points, truth = three_blobs(n_rows, gap=6)
    options = {"bandwidth": 1.5, "blurring": True, "steps": 400}
    assert len(mean_shift(points, **options).modes) == 1
    run = mean_shift(points, crystallise=True, **options)
    assert len(run.modes) == 3
    assert adjusted_rand_score(truth, run.labels) > 0.95
    assert not run.frozen(1).any()
    assert run.frozen(20).all()
    assert_array_equal(run.positions(400), run.positions(20))


def test_a_crystal_still_draws_in_stragglers():
    run = mean_shift([0] * 50 + [3], bandwidth=1, blurring=True, crystallise=True, steps=30)
    assert run.frozen(1).tolist() == [True] * 50 + [False]
    assert_allclose(run.positions(30), 0, atol=0.01)


@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_a_point_with_no_neighbours_left_stays(statistic):
    run = mean_shift([0, 1, 5], k=1, statistic=statistic, blurring=True, sinks=[(0, 2)])
    assert run.modes[:, 0].tolist() == [0.5, 5]
