import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import Window, mean_shift
from meanshift_lab.core.numerics.codes import cell_codes
from meanshift_lab.core.run import history
from meanshift_lab.core.run.history import assemble, extend
from meanshift_lab.core.run.state import gather
from tests.datasets import every_mode, mode_name, three_blobs


def assert_groups_only_merge(run):
    for step in range(run.n_steps):
        before, after = run.groups(step), run.groups(step + 1)
        assert len(np.unique(before * (after.max() + 1) + after)) == len(np.unique(before))


@pytest.mark.parametrize("options", every_mode(0.7, 30), ids=mode_name)
@pytest.mark.parametrize(("n_rows", "sinks"), [(300, []), (300, [([0, 0], 1)]), (2100, [([0, 0], 1)])])
def test_groups_merge_from_single_rows_into_the_clusters(options, n_rows, sinks):
    run = mean_shift(three_blobs(n_rows, gap=4)[0], sinks=sinks, **options)
    assert len(set(run.groups(0))) == n_rows - max(run.frozen(0).sum() - 1, 0)
    assert_groups_only_merge(run)
    assert adjusted_rand_score(run.groups(run.n_steps), run.labels) == 1


def test_groups_do_not_chain_across_dense_data():
    run = mean_shift(np.linspace(0, 10, 2000), bandwidth=1, steps=6)
    for step in range(6):
        groups, positions = run.groups(step), run.positions(step)[:, 0]
        assert max(np.ptp(positions[groups == group]) for group in set(groups)) < 0.05


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_chosen_rows_read_as_all_rows_do(n_rows):
    run = mean_shift(three_blobs(n_rows)[0], bandwidth=0.8, sinks=[([0, 0], 0.5)])
    rows = [7, 0, 299, 7]
    for step in range(run.n_steps + 1):
        for read in (run.positions, run.groups, run.frozen):
            assert_array_equal(read(step, rows), read(step)[rows])


@pytest.mark.parametrize("step", [-1, 3, 0.5])
def test_a_step_that_does_not_exist_is_refused(step):
    with pytest.raises(ValueError, match="steps 0 to 2"):
        mean_shift([0, 1, 5], steps=2).positions(step)


def test_history_keeps_to_its_budget_by_thinning_later_steps(monkeypatch):
    points = np.random.default_rng(0).random((300, 2))
    whole = mean_shift(points, bandwidth=0.1, steps=101)
    monkeypatch.setattr(history, "BUDGET_BYTES", 150_000)
    thin = mean_shift(points, bandwidth=0.1, steps=101)
    assert "interpolated" in thin.approximation
    assert thin.nbytes < 250_000 < whole.nbytes
    assert_array_equal(thin.labels, whole.labels)
    for step in range(102):
        assert_allclose(thin.positions(step), whole.positions(step), atol=0 if step <= 5 or step == 101 else 0.03)
    assert_groups_only_merge(thin)


def test_a_run_is_assembled_from_any_steps_and_extended_to_all_rows():
    points = np.array([[5.0], [0.0], [1.0], [6.0], [7.0]])
    hop, join = Window(k=2, statistic="hop"), Window(k=2, statistic="join")
    states = [gather(points, np.ones(5))]
    states.append(gather(np.array([[0.0], [0.0], [6.0], [6.0], [7.0]]), states[-1].masses, hop))
    states.append(gather(np.array([[0.0], [6.0], [6.0]]), states[-1].masses, join))
    run = assemble(points, None, states)
    assert run.positions(1)[:, 0].tolist() == [6, 0, 0, 6, 7]
    assert (run.labels.tolist(), run.modes.tolist(), run.sizes.tolist()) == ([0, 1, 1, 0, 0], [[6], [0]], [3, 2])
    assert [run.window(step) for step in range(3)] == [hop, join, join]
    assert len(assemble(points, None, states, answer_step=1).modes) == 3

    whole = extend(run, np.array([[6.9], [0.2], [0.3], [-4.0]]), None, np.array([4, 1, 1, 1]))
    assert whole.positions(1)[:, 0].tolist() == [7, 0, 0, 0]
    assert (whole.labels.tolist(), whole.modes.tolist()) == ([1, 0, 0, 0], [[0], [6]])


@pytest.mark.parametrize(("n_columns", "side"), [(1, 0.1), (2, 0.5), (2, 1e-4), (3, 1.0), (8, 2.0)])
def test_cell_codes_tell_cells_apart(n_columns, side):
    points = np.random.default_rng(0).normal(size=(5000, n_columns))
    cells = np.unique(np.floor(points / side + 0.6180339887498949), axis=0, return_inverse=True)[1]
    codes = cell_codes(points, side)
    assert codes.max() == cells.max()
    assert len(np.unique(codes * len(points) + cells)) == cells.max() + 1


@pytest.mark.parametrize("blurring", [False, True])
def test_steps_in_which_nothing_moves_share_their_memory(blurring):
    points = np.random.default_rng(0).normal(size=(500, 50))
    run = mean_shift(points, bandwidth=0.1, blurring=blurring, steps=1000)
    assert run.approximation is None
    assert run.nbytes < 50 * points.nbytes
    assert_allclose(run.positions(1000), points)


def test_steps_after_everything_has_stopped_take_no_memory():
    points = np.random.default_rng(0).normal(size=(500, 2))
    short, long = (mean_shift(points, k=1, steps=steps) for steps in (10, 2000))
    assert (long.n_steps, long.nbytes) == (2000, short.nbytes)
    assert long.positions(2000) == pytest.approx(points)


def test_joined_paths_store_each_position_once():
    points = np.random.default_rng(0).standard_t(3, (3000, 12))
    run = mean_shift(points, bandwidth=0.8)
    copied = sum(frame.places.nbytes for frame in run.frames)
    assert len(run.frames) == run.n_steps + 1 > 50
    assert run.nbytes < copied / 3
    assert_allclose(run.positions(run.n_steps), run.modes[run.labels], atol=0.08)
