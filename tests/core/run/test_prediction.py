"""New rows join the existing clusters, and a run's own rows keep theirs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import make_circles, make_moons
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from meanshift_lab import core
from tests.datasets import blobs, every_mode, mode_name, ridges, three_blobs
from tests.oracles import kernel_step


@pytest.mark.parametrize("options", every_mode(0.25, 12), ids=mode_name)
def test_own_rows_keep_their_labels(options):
    points = ridges(250, 2).round(1)
    run = core.mean_shift(points, weights=np.arange(250) % 4, **options)
    assert len(run.modes) > 1
    assert (run.predict(points[::-1]) == run.labels[::-1]).all()


@pytest.mark.parametrize("method", [core.auto, core.clues])
def test_a_supervised_result_predicts(method):
    points, truth = three_blobs(600)
    best = method(points[:300])
    assert (best.predict(points[:300]) == best.labels).all()
    assert core.adjusted_rand(best.predict(points[300:]), truth[300:]) == 1


@pytest.mark.parametrize("make", [make_moons, lambda n, **more: make_circles(n, factor=0.5, **more)])
def test_held_out_rows_of_curved_clusters_agree_with_the_truth(make):
    points, truth = make(3000, noise=0.06, random_state=4)
    assert core.adjusted_rand(core.auto(points[:1000]).predict(points[1000:]), truth[1000:]) >= 0.98


@pytest.mark.parametrize("kernel", ["gaussian", "biweight"])
def test_a_new_row_ends_where_plain_mean_shift_takes_it(kernel):
    points = blobs([200, 30, 60], [[0, 0], [5, 0], [2, 6]], [1, 0.4, 1])[0]
    bandwidth = 0.9 * core.KERNELS[kernel].width
    run = core.mean_shift(points, bandwidth=bandwidth, kernel=kernel)
    here = starts = np.random.default_rng(1).uniform([-1, -1], [5, 6], (400, 2))
    for _ in range(150):
        weights = core.KERNELS[kernel].weight(((here[:, None] - points) ** 2).sum(axis=2) / bandwidth**2) + 1e-300
        here = weights @ points / weights.sum(axis=1, keepdims=True)
    ends = np.linalg.norm(here[:, None] - run.modes, axis=2).argmin(axis=1)
    assert (run.predict(starts) == ends).mean() >= 0.995
    assert (KNeighborsClassifier(1).fit(points, run.labels).predict(starts) == ends).mean() < 0.98


@pytest.mark.parametrize(
    ("n_rows", "n_columns", "kernel"),
    [
        (500, 2, "gaussian"),
        (6000, 1, "gaussian"),
        (6000, 2, "gaussian"),
        (6000, 2, "biweight"),
        (6000, 3, "gaussian"),
        (500, 4, "gaussian"),
    ],
)
def test_many_new_rows_end_where_plain_mean_shift_takes_them(n_rows, n_columns, kernel):
    old, new = np.split(ridges(n_rows + 12_000, n_columns), [n_rows])
    bandwidth = [0.1, 0.3, 0.45, 0.3][n_columns - 1] * core.KERNELS[kernel].width
    run = core.mean_shift(old, bandwidth=bandwidth, kernel=kernel)
    new[-1] = 1e6
    labels = run.predict(np.vstack([new, old]))
    ends = new[:200]
    for _ in range(200):
        ends = kernel_step(ends, old, bandwidth, kernel)
    assert len(set(labels[:200])) > 1
    assert (labels[:200] == KDTree(run.modes).query(ends)[1]).mean() >= 0.99
    assert (labels[len(new) :] == run.labels).all()
    assert (labels[:200] == run.predict(new[:200])).mean() >= 0.99
    assert labels[len(new) - 1] == run.labels[KDTree(old).query(new[-1])[1]]


def test_an_own_row_is_known_by_its_value():
    run = labelled(np.array([[0.0, 5], [1e-9, 5], [2e-9, 5], [5, 0.0]]), np.array([1, 0, 0, 0]))
    assert run.predict([[-0.0, 5], [5, -0.0]]).tolist() == [1, 0]


def labelled(points, labels, weights=None):
    return core.assemble(points, weights, [core.run.gather(points, np.ones(len(points)))], labels=labels)


@pytest.mark.parametrize(("n_rows", "n_columns", "least"), [(600, 8, 1), (8000, 2, 0.998)])
def test_the_vote_is_that_of_the_nearest_rows(n_rows, n_columns, least):
    points, labels = three_blobs(n_rows + 1000, n_columns, gap=4)
    run = labelled(points[1000:], (points[1000:, 0] > 2) * 1 + (labels[1000:] == 1))
    voters = KNeighborsClassifier(10, weights=lambda distances: distances**-2).fit(run.points, run.labels)
    assert (run.predict(points[:1000]) == voters.predict(points[:1000])).mean() >= least
    assert (run.predict(run.points) == run.labels).all()


def test_in_many_columns_the_approximate_vote_is_as_accurate_as_the_exact_one():
    points = three_blobs(11_000, 8, gap=4)[0]
    run = labelled(points[3000:], (points[3000:, 0] > 2) * 1)
    truth = np.where(points[:3000, 0] > 2, *run.labels[[run.points[:, 0].argmax(), run.points[:, 0].argmin()]])
    voters = KNeighborsClassifier(10, weights=lambda distances: distances**-2).fit(run.points, run.labels)
    assert (run.predict(points[:3000]) == truth).mean() >= voters.score(points[:3000], truth) - 0.01
    assert (run.predict(run.points) == run.labels).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e-90, 0), (1e90, 0), (1, 1e9)])
@pytest.mark.parametrize("blurring", [False, True])
def test_units_do_not_matter(scale, shift, blurring):
    points = three_blobs(500, gap=6)[0]
    plain = core.mean_shift(points[:200], bandwidth=1, blurring=blurring).membership(points[200:])
    moved = points * scale + shift
    fit = core.mean_shift(moved[:200], bandwidth=scale, blurring=blurring).membership(moved[200:])
    assert core.adjusted_rand(fit.labels, plain.labels) == 1
    assert fit.remoteness == pytest.approx(plain.remoteness, rel=1e-3)


def test_confidence_is_the_share_of_neighbours_in_the_cluster():
    points, labels = three_blobs(200, 4, gap=3)
    run = labelled(points, labels)
    theirs = run.labels[NearestNeighbors(n_neighbors=10).fit(points).kneighbors()[1]]
    fit = run.membership()
    assert fit.confidence == pytest.approx((theirs == run.labels[:, None]).mean(axis=1))
    assert fit.rivals.tolist() == [next(iter(row[row != own]), -1) for row, own in zip(theirs, run.labels, strict=True)]
    assert labelled(points, labels, np.full(200, 500.0)).membership().confidence == pytest.approx(fit.confidence)


def test_small_and_repeated_clusters_are_sure_of_their_rows():
    points = np.vstack([blobs([100, 4], [[0, 0], [12, 0]], [1, 0.3])[0], np.full((50, 2), 30)])
    fit = labelled(points, np.repeat([0, 1, 2], [100, 4, 50])).membership()
    assert (fit.confidence == 1).all()
    assert not fit.is_far[100:].any()


@pytest.mark.parametrize(("n_rows", "n_columns"), [(150, 1), (150, 2), (300, 10), (20_000, 2)])
def test_only_rows_unlike_the_others_are_far(n_rows, n_columns):
    points, labels = three_blobs(n_rows + 1000, n_columns)
    run = labelled(points[1000:], labels[1000:])
    assert run.membership(points[:1000]).is_far.mean() < 0.01
    assert run.membership([np.full(n_columns, -7), np.full(n_columns, 1e300)]).is_far.all()


def test_a_method_can_bring_its_own_rule():
    run = replace(core.mean_shift([0, 1, 10, 11], bandwidth=1), rule=lambda points: (points[:, 0] > 2) * 1)
    assert run.predict([3]).tolist() == run.membership([3]).labels.tolist() == [1]


def test_a_frames_columns_are_matched_by_name():
    frame = pd.DataFrame(three_blobs(90)[0], columns=["a", "b"])
    run = core.mean_shift(frame, bandwidth=2)
    assert (run.predict(frame[["b", "a"]]) == run.labels).all()
    with pytest.raises(ValueError, match=r"the new rows have \['a', 'c'\]"):
        run.predict(frame.rename(columns={"b": "c"}))


def test_one_row_is_a_model_too():
    assert core.mean_shift([[1, 2]], bandwidth=1).membership([[1, 2], [3, 4]]).is_far.tolist() == [False, True]


def test_bad_rows_and_cancelling():
    run = core.auto(three_blobs(90)[0]).run
    with pytest.raises(ValueError, match="2 columns, but the new rows have 3"):
        run.predict([[1, 2, 3]])
    with pytest.raises(ValueError, match="Row 0, column 1 is nan"):
        run.predict([[1, np.nan]])
    with pytest.raises(ZeroDivisionError):
        run.predict([[1, 2]], progress=lambda _: 1 / 0)
