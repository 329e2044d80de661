from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from meanshift_lab.core import (
    Window,
    auto,
    calinski_harabasz,
    clues,
    entropy,
    k_means,
    mean_shift,
    score_steps,
    silhouette,
)
from meanshift_lab.core.numerics.codes import centroids
from meanshift_lab.core.run.history import assemble
from meanshift_lab.core.run.state import gather
from tests.datasets import diagonal_blobs, three_blobs


def five_apart(sizes, d=2, seed=0):
    return diagonal_blobs(sizes, d, 5 * np.sqrt(d), seed)


def coarsening_run(points, labels, sides):
    """A run of any size, in which the points of a cluster meet in ever larger cells."""
    states = [gather(points, np.ones(len(points)))]
    place_labels = np.empty(len(states[0].places))
    place_labels[states[0].parent] = labels
    for side in sides:
        last = states[-1]
        cells = gather(np.c_[place_labels, np.round(last.places / side)], last.masses)
        states.append(gather(centroids(last.places, last.masses, cells.parent)[cells.parent], last.masses, Window()))
        moved_labels = np.empty(len(states[-1].places))
        moved_labels[states[-1].parent] = place_labels
        place_labels = moved_labels
    return assemble(points, None, states)


def plain_scores(run, step, bandwidth):
    moved, groups, weights = run.positions(step), run.groups(step), run.weights
    return {
        "entropy": entropy(moved, bandwidth, weights=weights),
        "ch": calinski_harabasz(run.points, groups, weights=weights),
        "ch_moved": calinski_harabasz(moved, run.labels, weights=weights),
        "silhouette": silhouette(run.points, groups, weights=weights),
        "silhouette_moved": silhouette(moved, run.labels, weights=weights),
        "groups": len(np.unique(groups)),
    }


@pytest.mark.parametrize(
    "options",
    [
        {"bandwidth": 1.0},
        {"bandwidth": 0.5, "blurring": True, "steps": 25},
        {"bandwidth": 0.2, "kernel": "flat"},
        {"k": 20, "statistic": "median", "blurring": True},
        {"bandwidth": 1.0, "blurring": True, "weights": np.arange(150) % 4},
    ],
)
def test_every_step_agrees_with_scoring_it_alone(options):
    run = mean_shift(five_apart([80, 50, 20])[0].round(1) + 1e6, **options)
    scores = score_steps(run)
    assert scores.estimated_from is None
    assert scores.steps.tolist() == list(range(run.n_steps + 1))
    for step in scores.steps[:30]:
        found = {name: series[step] for name, series in scores.values.items()}
        expected = plain_scores(run, step, scores.entropy_bandwidth)
        assert found == pytest.approx(expected, rel=1e-6, abs=2e-4, nan_ok=True)


def test_chosen_steps_and_partly_known_labels():
    points, known = five_apart([80, 50, 20])
    known[::5] = -1
    run = mean_shift(points, bandwidth=0.6, blurring=True, steps=12)
    scores = score_steps(run, steps=[12, 0, 5, 3], known=known)
    expected = [metrics.adjusted_rand_score(known[known >= 0], run.groups(s)[known >= 0]) for s in (0, 3, 5, 12)]
    assert scores.values["ari"] == pytest.approx(expected)
    assert scores.values["ch"] == pytest.approx(score_steps(run).values["ch"][[0, 3, 5, 12]], nan_ok=True)
    assert np.isnan(score_steps(run, known=np.full(150, -1)).values["ari"]).all()


@pytest.mark.parametrize("bandwidth", [100, 0.01])
def test_undefined_scores_are_gaps(bandwidth):
    values = score_steps(mean_shift([1, 2, 3, 4], bandwidth=bandwidth)).values
    assert np.isnan([values[name][-1] for name in ("ch", "ch_moved", "silhouette", "silhouette_moved")]).all()
    assert np.isfinite(values["entropy"]).all()


def test_a_far_outlier_costs_no_digits():
    points = np.r_[five_apart([60, 40])[0], [[1e20, 0]]]
    run = coarsening_run(points, np.repeat([0, 1, 2], [60, 40, 1]), [0.5, 1000])
    scores = score_steps(run)
    for name in ("entropy", "silhouette", "silhouette_moved"):
        assert scores.values[name][1] == pytest.approx(plain_scores(run, 1, scores.entropy_bandwidth)[name], abs=2e-4)


@pytest.mark.parametrize("last_side", [0.3, 1000])
def test_estimates_follow_the_exact_scores_however_small_the_groups(last_side):
    run = coarsening_run(*five_apart([3000, 1490, 10]), [0.05, 0.15, last_side])
    scores = score_steps(run)
    assert scores.estimated_from < 2000
    for step in scores.steps:
        found = {name: series[step] for name, series in scores.values.items()}
        expected = plain_scores(run, step, scores.entropy_bandwidth)
        for name, error in {"entropy": 0.1, "silhouette": 0.03, "silhouette_moved": 0.03, "groups": 0}.items():
            assert found[name] == pytest.approx(expected[name], abs=error, nan_ok=True), (name, step)
        assert found["ch"] == pytest.approx(expected["ch"], nan_ok=True)
        assert found["ch_moved"] == pytest.approx(expected["ch_moved"], rel=0.1)


def test_progress_can_stop_the_work():
    def stop(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        score_steps(mean_shift([1, 2, 8, 9], bandwidth=1), progress=stop)


def test_estimates_honour_weights():
    points, labels = five_apart([2500, 1500, 30])
    weights = np.where(points[:, 0] > 0.5, 9, np.arange(len(points)) % 2)
    run = replace(coarsening_run(points, labels, [0.3, 1000]), weights=weights.astype(float))
    scores = score_steps(run)
    for step in scores.steps:
        expected = plain_scores(run, step, scores.entropy_bandwidth)
        for name in ("silhouette", "silhouette_moved", "groups", "ch"):
            assert scores.values[name][step] == pytest.approx(expected[name], abs=0.03), (name, step)


@pytest.mark.parametrize(
    "method",
    [
        partial(mean_shift, bandwidth=0.5, steps=2),
        partial(mean_shift, bandwidth=0.5, steps=0, sinks=[([0, 0], 1)]),
        partial(mean_shift, bandwidth=1, kernel="flat", steps=1),
        partial(mean_shift, bandwidth=0.5, blurring=True, steps=3, crystallise=True),
        partial(mean_shift, bandwidth=0.05, weights=np.arange(120) % 2),
        partial(mean_shift, k=1, blurring=True),
        partial(mean_shift, k=9, steps=1),
        lambda points: clues(points, weights=np.arange(120) % 3).run,
        lambda points: auto(points).run,
    ],
)
def test_the_groups_of_the_last_step_are_the_clusters(method):
    run = method(three_blobs(120, gap=5)[0])
    assert score_steps(run, steps=[run.n_steps]).values["groups"].tolist() == [len(run.modes)]


@pytest.mark.parametrize(
    "method", [partial(mean_shift, bandwidth=1, blurring=True), lambda points: k_means(points, 3).run]
)
def test_a_score_asked_for_alone_is_the_same(method):
    points, truth = five_apart([30, 20, 10])
    run = method(points)
    for name, series in score_steps(run, known=truth).values.items():
        alone = score_steps(run, known=truth, names=[name]).values
        assert list(alone) == [name]
        np.testing.assert_allclose(alone[name], series)
    with pytest.raises(ValueError, match="no score 'rand'"):
        score_steps(run, names=["ch", "rand"])
