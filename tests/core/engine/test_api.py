import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import mean_shift
from meanshift_lab.core.engine.iterate import shrink
from meanshift_lab.core.run.state import gather
from tests.datasets import every_mode, mode_name, sample_points, three_blobs
from tests.oracles import kernel_step, plain_path

IRIS = load_iris().data


def scaled(options, factor):
    return {name: value * factor if name in ("bandwidth", "radius") else value for name, value in options.items()}


@pytest.mark.parametrize("options", every_mode(0.6, 12), ids=mode_name)
@pytest.mark.parametrize(("n_rows", "n_columns"), [(60, 1), (700, 2), (150, 7)])
def test_steps_match_the_definition(options, n_rows, n_columns):
    points, _ = three_blobs(n_rows, n_columns, gap=5 if n_rows < 500 else 40)
    run = mean_shift(points, steps=4, **options)
    assert run.approximation is None
    for step, expected in enumerate(plain_path(points, 4, **options)):
        assert_allclose(run.positions(step), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("options", every_mode(0.2, 10), ids=mode_name)
def test_ties_in_rounded_data_match_the_definition(options):
    run = mean_shift(IRIS, steps=3, **options)
    assert_allclose(run.positions(3), plain_path(IRIS, 3, **options)[-1], rtol=0, atol=1e-8)


@pytest.mark.parametrize("options", every_mode(0.7, 25), ids=mode_name)
def test_whole_paths_match_the_definition(options):
    points, _ = three_blobs(120, gap=4)
    run = mean_shift(points, **options)
    assert run.converged
    assert_allclose(run.positions(run.n_steps), plain_path(points, run.n_steps, **options)[-1], rtol=0, atol=1e-3)


@pytest.mark.parametrize("options", every_mode(0.3, 15), ids=mode_name)
@pytest.mark.parametrize("points", [IRIS, three_blobs(200, gap=3)[0]], ids=["iris", "blobs"])
def test_shift_scale_and_row_order_change_nothing(options, points):
    run = mean_shift(points, **options)
    order = np.random.default_rng(1).permutation(len(points))
    assert_array_equal(mean_shift(points[order], **options).labels, run.labels[order])
    assert_array_equal(mean_shift(points + 12_345.678, **options).labels, run.labels)
    for factor in (3.7e-9, 2.54e7):
        other = mean_shift(points * factor, **scaled(options, factor))
        assert_array_equal(other.labels, run.labels)
        assert_allclose(other.modes / factor, run.modes, atol=1e-3)


@pytest.mark.parametrize("options", [*every_mode(0.5, 20), {}], ids=mode_name)
def test_weight_three_is_three_copies(options):
    points, _ = three_blobs(90, gap=4)
    weights = np.random.default_rng(2).integers(1, 4, len(points))
    weighted = mean_shift(points, weights=weights, **options)
    copied = mean_shift(np.repeat(points, weights, axis=0), **options)
    assert_array_equal(np.repeat(weighted.labels, weights), copied.labels)
    assert_array_equal(weighted.sizes, copied.sizes)
    assert_allclose(weighted.modes, copied.modes)


@pytest.mark.parametrize("options", every_mode(1.0, 20), ids=mode_name)
def test_rows_of_weight_zero_move_but_do_not_attract(options):
    points, _ = three_blobs(90)
    weights = (np.arange(90) < 75) * 1.0
    run, without = mean_shift(points, weights=weights, steps=2, **options), mean_shift(points[:75], steps=2, **options)
    assert_allclose(run.positions(2)[:75], without.positions(2), atol=1e-8)
    assert (run.positions(2)[75:] != points[75:]).any(axis=1).all()
    assert run.sizes.sum() == 75


@pytest.mark.parametrize("options", every_mode(1.6, 0), ids=mode_name)
@pytest.mark.parametrize("n_rows", [300, 100_000])
def test_three_blobs_are_three_clusters(options, n_rows):
    points, truth = three_blobs(n_rows, gap=14)
    if "k" in options:
        # Under the blurring median, parts of a blob can hold each other apart unless each window spans the whole blob.
        share = 0.34 if options["blurring"] and options["statistic"] == "median" else 0.3
        options = {**options, "k": int(share * n_rows)}
    run = mean_shift(points, **options)
    assert run.converged
    assert (run.approximation is None) == (n_rows == 300)
    assert adjusted_rand_score(truth, run.labels) == 1


@pytest.mark.parametrize("options", every_mode(1.0, 25), ids=mode_name)
@pytest.mark.parametrize("n_far", [30, 200])
def test_huge_fill_values_leave_the_other_rows_alone(options, n_far):
    points, _ = three_blobs(90)
    run = mean_shift(np.vstack([points, np.full((n_far, 2), 9.97e36)]), steps=3, **options)
    assert_allclose(run.positions(3)[:90], mean_shift(points, steps=3, **options).positions(3), atol=1e-8)


def test_fixed_k_matches_the_authors_package(shared):
    entries = json.loads((shared / "reference" / "expected.json").read_text())["fixed_k"]
    assert len(entries) == 4
    for entry in entries:
        table = np.genfromtxt(shared / "reference" / f"{entry['data']}.csv", delimiter=",", names=True)
        names = ("lcavol", "lweight", "lbph", "lcp") if entry["data"] == "prostate" else ("x1", "x2")
        run = mean_shift(np.column_stack([table[n] for n in names]), k=entry["k"], statistic="median", blurring=True)
        assert adjusted_rand_score(entry["labels"], run.labels) == 1
        assert [len(set(run.groups(step))) for step in (1, 3, 5)] == entry["distinct_after_1_3_5"]


def test_shrink_takes_the_same_steps_and_obeys_its_limits():
    points, _ = three_blobs(150)
    start = gather(points, np.ones(150))
    first, second = shrink(start, k=20, tolerance=0.0, limit=2)
    expected = plain_path(points, 2, k=20, statistic="median", blurring=True)[-1]
    assert_allclose(second.places[second.parent[first.parent[start.parent]]], expected)
    assert len(shrink(start, k=20, tolerance=100.0, limit=20)) == 1


@pytest.mark.parametrize(
    ("points", "options", "modes", "labels"),
    [
        ([4] * 5 + [9] * 5, {}, [4.02, 8.98], [0] * 5 + [1] * 5),
        ([7] * 4, {}, [7], [0] * 4),
        ([7], {"blurring": True}, [7], [0]),
        ([7] * 4, {"k": 2, "blurring": True}, [7], [0] * 4),
        ([0, 1, 10, 11], {"kernel": "flat", "bandwidth": 2}, [0.5, 10.5], [0, 0, 1, 1]),
        ([11, 10, 1, 0], {"kernel": "flat", "bandwidth": 2}, [0.5, 10.5], [1, 1, 0, 0]),
        ([0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 7, 7], {"bandwidth": 1}, [0.689, 6.982], [0] * 11 + [1, 1]),
        ([2, 2.1, 2.2, 40], {"bandwidth": 1}, [2.1, 40], [0, 0, 0, 1]),
        ([0, 10], {"bandwidth": 6}, [5], [0, 0]),
        ([0, 10], {"bandwidth": 4}, [0.601, 9.399], [0, 1]),
        ([1, 2, 3, 4], {"bandwidth": 100}, [2.5], [0] * 4),
        ([1, 2, 3, 4], {"bandwidth": 0.01}, [1, 2, 3, 4], [0, 1, 2, 3]),
    ],
)
def test_small_inputs_that_are_easy_to_get_wrong(points, options, modes, labels):
    run = mean_shift(points, **options)
    assert run.converged
    assert_allclose(run.modes[:, 0], modes, atol=2e-3)
    assert run.labels.tolist() == labels


def test_integers_are_not_moved_by_integer_arithmetic():
    assert_allclose(mean_shift(np.array([0, 1, 10, 11]), bandwidth=1).modes[:, 0], [0.5, 10.5], atol=1e-3)


@pytest.mark.parametrize("kernel", ["gaussian", "flat", "epanechnikov", "biweight"])
def test_the_default_bandwidth_finds_two_groups_of_three(kernel):
    assert mean_shift([1, 1.2, 1.4, 8, 8.2, 8.4], kernel=kernel).labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_no_window_is_left_empty_in_many_columns():
    run = mean_shift(np.outer([0.4, 0.45, 5.4, 5.45], np.ones(9)), kernel="flat", bandwidth=1)
    assert_allclose(run.modes, np.outer([0.425, 5.425], np.ones(9)))


def test_an_offset_costs_no_digits():
    run = mean_shift(np.array([0, 1, 10, 11]) + 1_700_000_000, kernel="flat", bandwidth=2)
    assert_allclose(run.modes[:, 0] - 1_700_000_000, [0.5, 10.5], atol=1e-6)


def test_a_flat_stretch_is_never_falsely_converged():
    run = mean_shift(np.arange(7), bandwidth=1)
    assert len(run.modes) == 1 or (run.stop, run.converged) == ("limit", False)


def test_neighbours_that_trade_places_are_not_converged():
    run = mean_shift([0, 1, 10, 12], k=1, blurring=True)
    assert (run.stop, run.converged) == ("cycle", False)
    assert run.n_steps < 5


def test_modes_are_fixed_points_numbered_by_size():
    points = np.vstack([three_blobs(150)[0], three_blobs(60, seed=1)[0][2::3]])
    run = mean_shift(points, bandwidth=1.5)
    assert run.sizes.tolist() == [70, 50, 50]
    assert run.modes[1, 0] < run.modes[2, 0]
    assert_allclose(kernel_step(run.modes, points, 1.5), run.modes, atol=2e-4)


def test_blurring_stops_after_its_first_phase_unless_asked_to_go_on():
    points, truth = three_blobs(300, gap=6)
    run = mean_shift(points, bandwidth=1.5, blurring=True)
    assert (run.stop, run.converged, run.collapse_step) == ("collapsed", True, run.n_steps)
    assert adjusted_rand_score(truth, run.labels) > 0.95
    longer = mean_shift(points, bandwidth=1.5, blurring=True, steps=400)
    assert (longer.stop, longer.answer_step, longer.collapse_step) == ("requested", 400, run.n_steps)
    assert len(longer.modes) == 1
    assert adjusted_rand_score(longer.groups(run.n_steps), run.labels) == 1
    shorter = mean_shift(points, bandwidth=1.5, blurring=True, steps=1)
    assert (shorter.n_steps, shorter.converged, shorter.collapse_step) == (1, False, None)


@pytest.mark.parametrize("n_rows", [30, 3000])
def test_no_steps_leave_every_row_alone(n_rows):
    run = mean_shift(three_blobs(n_rows)[0], steps=0)
    assert (run.n_steps, len(run.modes)) == (0, n_rows)


def test_the_run_keeps_its_own_copy_of_the_input():
    points, weights = three_blobs(30)[0], np.ones(30)
    run = mean_shift(points, weights=weights)
    points[:], weights[:] = 0, 5
    assert_array_equal(run.positions(0), three_blobs(30)[0])
    assert run.weights.sum() == 30


@pytest.mark.parametrize("options", [{}, {"k": 50}])
@pytest.mark.parametrize("shape", [(200, 2), (5000, 2), (12_000, 4)])
def test_progress_rises_to_one_and_can_stop_the_run(shape, options):
    points, _ = three_blobs(*shape)

    def stop(fraction):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        mean_shift(points, progress=stop, **options)
    seen = []
    mean_shift(points, steps=1, progress=seen.append, **options)
    assert seen == sorted(seen)
    assert 0 <= seen[0] < seen[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bandwidth": 0}, "bandwidth must be a positive"),
        ({"bandwidth": np.nan}, "bandwidth must be a positive"),
        ({"bandwidth": "1"}, "bandwidth must be a positive"),
        ({"bandwidth": 1e-300}, "too extreme"),
        ({"kernel": "cosine"}, "Choose one of: gaussian"),
        ({"k": 5}, "from 1 to 4"),
        ({"k": 4, "blurring": True}, "from 1 to 3"),
        ({"k": 1.5}, "whole number"),
        ({"k": 2, "bandwidth": 1}, "either K or a bandwidth"),
        ({"statistic": "median"}, "needs K"),
        ({"statistic": "mode", "k": 2}, "'mean' or 'median'"),
        ({"kernel": "flat", "radius": 1}, "Leave out the radius"),
        ({"radius": -1}, "radius must be a positive"),
        ({"steps": -1}, "from 0 to 5,000"),
        ({"steps": 10**9}, "from 0 to 5,000"),
        ({"weights": [1, 2]}, "one weight for each"),
        ({"sinks": [([0, 0], 1)]}, "centre of 1 finite"),
        ({"sinks": [(np.nan, 1)]}, "centre of 1 finite"),
        ({"sinks": [(0, 0)]}, "sink's radius"),
        ({"points": [1, np.nan]}, "Row 1, column 0"),
        ({"points": [1, 1e200]}, "Rescale"),
        ({"points": np.zeros((2, 201))}, "limit is 200"),
        ({"points": np.zeros(2_000_001)}, "limit is 2,000,000"),
    ],
)
def test_bad_input_is_refused_with_the_reason(options, message):
    with pytest.raises(ValueError, match=message):
        mean_shift(**{"points": [0, 1, 10, 11], **options})


@pytest.mark.parametrize("statistic", ["mean", "median"])
def test_a_heavy_row_is_its_own_neighbourhood(statistic):
    run = mean_shift([0, 1, 5], k=2, statistic=statistic, weights=[1e200, 1e200, 1])
    assert_allclose(run.positions(1)[:, 0], [0, 1, 3])


def test_a_sparse_matrix_is_refused_as_sparse():
    with pytest.raises(ValueError, match=r"sparse matrix.*toarray"):
        mean_shift(csr_matrix(np.eye(3)))


def test_all_other_rows_as_neighbours_end_in_a_cycle_and_not_at_a_limit():
    run = mean_shift(sample_points("broken_ring"), k=799, statistic="median", blurring=True)
    assert (run.stop, run.converged) == ("cycle", False)
    assert_array_equal(np.unique(run.positions(run.n_steps), axis=0), np.unique(run.positions(1), axis=0))
