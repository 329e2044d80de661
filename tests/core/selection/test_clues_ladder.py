import json

import numpy as np
import pytest
from sklearn import metrics

from meanshift_lab.core import adjusted_rand, clues, mean_shift
from tests.datasets import blobs


def in_a_square(n, seed=0):
    return blobs(n, [[0, 0], [9, 0], [0, 9], [9, 9]], seed=seed)


@pytest.mark.parametrize("index", ["silhouette", "ch"])
@pytest.mark.parametrize("name", ["broken_ring", "maronna", "vowel", "curve", "prostate"])
def test_the_authors_results_are_reproduced(shared, name, index):
    entries = json.loads((shared / "reference/expected.json").read_text())["clues"]
    (expected,) = (entry for entry in entries if (entry["data"], entry["index"]) == (name, index))
    table = np.loadtxt(shared / f"reference/{name}.csv", delimiter=",", skiprows=1)
    best = clues(table[:, [0, 1, 3, 5]] if name == "prostate" else table[:, :-1], index=index)
    assert adjusted_rand(best.labels, expected["labels"]) == 1
    assert best.k == expected["k"]
    assert best.score == pytest.approx(expected["score"])


@pytest.mark.parametrize("index", ["silhouette", "ch"])
def test_the_first_best_rung_wins_and_every_rung_can_be_loaded(index):
    points, labels = in_a_square(120)
    best = clues(points, index=index)
    scores = [getattr(rung, index) for rung in best.rungs]
    assert adjusted_rand(best.labels, labels) == 1
    assert [rung.won for rung in best.rungs] == [i == np.nanargmax(np.round(scores, 9)) for i in range(len(scores))]
    assert {rung.pass_number for rung in best.rungs} == {1, 2}
    for position in (0, 1, len(best.rungs) - 1):
        rung, loaded = best.rungs[position], clues(points, index=index, rung=position)
        assert (loaded.k, len(loaded.run.modes)) == (rung.k, rung.clusters)
        assert rung.silhouette == pytest.approx(metrics.silhouette_score(points, loaded.labels))
        assert rung.ch == pytest.approx(metrics.calinski_harabasz_score(points, loaded.labels))


@pytest.mark.parametrize("seed", range(3))
def test_the_run_replays_the_winners_ancestry_by_the_engines_rule(seed):
    best = clues(np.random.default_rng(seed).random((100, 2)))
    run = best.run
    ks = [run.window(step).k for step in range(run.n_steps)]
    assert ks == sorted(ks)
    assert (ks[0], ks[-1]) == (5, best.k)
    for step, k in enumerate(ks):
        replayed = mean_shift(run.positions(step), k=k, statistic="median", blurring=True, steps=1)
        assert replayed.positions(1) == pytest.approx(run.positions(step + 1))
    assert adjusted_rand(run.groups(run.n_steps), best.labels) == 1


def test_shift_scale_and_row_order_change_nothing():
    points = np.random.default_rng(0).normal(size=(150, 3)).round(1)
    order = np.random.default_rng(1).permutation(150)
    best, moved = clues(points), clues(points[order] * 37.3 + 1000)
    assert (moved.labels == best.labels[order]).all()
    assert moved.k == best.k


def test_a_weight_is_that_many_copies():
    points = np.random.default_rng(0).random((80, 2))
    weights = np.arange(80) % 4
    weighted, copied = clues(points, weights=weights), clues(points.repeat(weights, axis=0))
    assert (weighted.labels.repeat(weights) == copied.labels).all()
    assert (weighted.k, weighted.score) == pytest.approx((copied.k, copied.score))
    assert weighted.run.approximation is None


def test_large_data_are_pooled_and_say_how_well_that_holds():
    points, labels = in_a_square(20_000)
    best = clues(points)
    assert adjusted_rand(best.labels, labels) > 0.99
    assert "20,000 rows were pooled" in best.run.approximation
    assert best.run.approximation.endswith("1.00.")
    assert best.modes is best.run.modes
    assert best.rungs[0].k == best.run.window(0).k == 1000
    (winner,) = (rung for rung in best.rungs if rung.won)
    assert winner.ch == pytest.approx(metrics.calinski_harabasz_score(points, best.labels), rel=0.1)


def test_many_rows_at_few_places_are_exact():
    points = np.random.default_rng(0).random((80, 2))
    copied, weighted = clues(np.tile(points, (200, 1))), clues(points, weights=np.full(80, 200))
    assert copied.run.approximation is None
    assert (copied.labels == np.tile(weighted.labels, 200)).all()
    assert copied.score == pytest.approx(weighted.score)


def test_equal_rows_are_one_cluster_without_a_score():
    best = clues([7] * 30)
    assert not best.labels.any()
    assert np.isnan(best.score)


def test_a_handful_of_rows():
    assert clues([4, 4, 4, 9, 9]).labels.tolist() == [0, 0, 0, 1, 1]
    assert clues([1, 1.2, 1.4, 8, 8.2, 8.4]).labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("points", "options", "cause"),
    [([1, 2], {}, "at least 3 rows"), ([1, 2, 3], {"index": "gap"}, "index"), ([1, 2, 3], {"rung": 9}, "no rung 9")],
)
def test_bad_input_names_its_cause(points, options, cause):
    with pytest.raises(ValueError, match=cause):
        clues(points, **options)
