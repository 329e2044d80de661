import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meanshift_lab.core import auto, clues, mean_shift
from meanshift_lab.core.engine.explain_step import follow_point
from meanshift_lab.core.run import history
from tests.datasets import every_mode, mode_name, three_blobs
from tests.oracles import WEIGHTS


@pytest.mark.parametrize("options", every_mode(0.8, 21), ids=mode_name)
@pytest.mark.parametrize("sinks", [[], [((0, 0), 0.6)]])
def test_each_pull_explains_the_next_position(options, sinks):
    points, _ = three_blobs(120, gap=4)
    run = mean_shift(points, weights=1 + np.arange(120) % 2, steps=5, sinks=sinks, **options)
    for row in (3, 10):
        pulls = follow_point(run, row)
        assert len(pulls) == 6
        for step, pull in enumerate(pulls[:-1]):
            assert_array_equal(pull.position, run.positions(step)[row])
            assert_allclose(pull.target, run.positions(step + 1)[row], atol=1e-7)
            if not run.frozen(step)[row]:
                neighbours = run.positions(step if options["blurring"] else 0, pull.rows)
                assert_allclose(pull.weights @ neighbours, pull.weighted_sum, rtol=1e-6, atol=1e-5)
                assert pull.weights.sum() == pytest.approx(pull.total_weight)


def test_a_kernel_lists_the_heaviest_of_the_given_rows():
    points, _ = three_blobs(1500, gap=1)
    among = np.arange(0, 1500, 2)
    (pull,) = follow_point(mean_shift(points, bandwidth=0.5), 5, among=among, steps=[0])
    distances = np.linalg.norm(points - points[5], axis=1)
    assert_array_equal(pull.rows, among[np.argsort(distances[among])[:300]])
    assert_allclose(pull.weights, WEIGHTS["gaussian"](distances[pull.rows] / 0.5))
    assert (pull.reach, pull.count) == (1.0, (distances <= 1).sum())


def test_with_blurring_a_point_is_not_its_own_neighbour():
    pull = follow_point(mean_shift([0, 0, 1, 3, 9], k=3, blurring=True), 0)[0]
    assert (sorted(pull.rows), pull.weights.tolist(), pull.count, pull.reach) == ([1, 2, 3], [1, 1, 1], 3, 3)


@pytest.mark.parametrize("blurring", [False, True])
@pytest.mark.parametrize("n_columns", [2, 5])
def test_large_runs_are_followed_within_their_accuracy(n_columns, blurring):
    run = mean_shift(three_blobs(120_000, n_columns)[0], bandwidth=2, blurring=blurring)
    for step, pull in enumerate(follow_point(run, 77, among=np.arange(5000))[:-1]):
        assert np.linalg.norm(pull.target - run.positions(step + 1, [77])[0]) < (
            0.5 if "follow" in run.approximation else 0.1
        )
        assert (pull.rows % 3 == 77 % 3).all()
        assert pull.count == pytest.approx(40_000, rel=0.25)


def test_a_thinned_history_can_be_followed(monkeypatch):
    monkeypatch.setattr(history, "BUDGET_BYTES", 50_000)
    run = mean_shift(np.linspace(0, 40, 400), bandwidth=1, blurring=True, steps=30)
    assert len(run.frames) < 20
    assert [pull.position[0] for pull in follow_point(run, 9)] == [run.positions(t)[9, 0] for t in range(31)]


@pytest.mark.parametrize(("row", "among"), [(3, None), (-1, None), (0, [3])])
def test_a_row_that_does_not_exist_is_refused(row, among):
    with pytest.raises(ValueError, match="from 0 to 2"):
        follow_point(mean_shift([0, 1, 5]), row, among=among)


def test_runs_of_clues_and_auto_can_be_followed():
    points, _ = three_blobs(150)
    for run in (clues(points).run, auto(points).run):
        for step, pull in enumerate(follow_point(run, 4)[:-1]):
            assert_allclose(pull.target, run.positions(step + 1)[4])
