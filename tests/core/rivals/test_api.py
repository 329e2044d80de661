import pickle

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score, silhouette_score
from sklearn.mixture import GaussianMixture

from meanshift_lab import core

BOTH = pytest.mark.parametrize("method", [core.k_means, core.normal_mixture])


def clouds(seed, n=300, d=3):
    rng = np.random.default_rng(seed)
    codes = rng.integers(4, size=n)
    return rng.normal(size=(4, d))[codes] * 3 + np.einsum(
        "nij,nj->ni", rng.normal(size=(4, d, d))[codes] * 0.6, rng.normal(size=(n, d))
    )


def in_order_of(start, fit):
    return [np.flatnonzero((fit.centres[0] == centre).all(axis=1))[0] for centre in start]


@pytest.mark.parametrize("seed", range(4))
def test_k_means_takes_scikit_learns_steps(seed):
    points, weights = clouds(seed), np.random.default_rng(seed).uniform(0.2, 3, 300)
    fit = core.k_means(points, 4, start=points[:4], weights=weights)
    order = in_order_of(points[:4], fit)
    for steps in (1, 2, 300):
        theirs = KMeans(4, init=points[:4], n_init=1, max_iter=steps, tol=0).fit(points, sample_weight=weights)
        np.testing.assert_allclose(fit.centres[min(steps, fit.run.n_steps), order], theirs.cluster_centers_, atol=1e-9)
    assert fit.losses[-1] == pytest.approx(theirs.inertia_ / weights.sum())
    assert (np.take(order, theirs.predict(points + 0.5)) == fit.predict(points + 0.5)).all()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(4))
def test_the_mixture_takes_scikit_learns_steps(seed):
    points = clouds(seed)
    fit = core.normal_mixture(points, 4)
    first, last = fit.mixtures[0], fit.mixtures[-1]
    start = {
        "weights_init": [0.25] * 4,
        "means_init": first.centers,
        "precisions_init": np.linalg.inv(first.covariances),
    }
    theirs = GaussianMixture(
        4, max_iter=fit.run.n_steps, tol=0, reg_covar=1e-6 * points.var(axis=0).mean(), **start
    ).fit(points)
    np.testing.assert_allclose(last.centers, theirs.means_, atol=2e-3)
    np.testing.assert_allclose(last.covariances, theirs.covariances_, atol=5e-3)
    np.testing.assert_allclose(fit.shares(points, fit.run.n_steps), theirs.predict_proba(points), atol=0.02)
    assert fit.losses[-1] == pytest.approx(-theirs.score(points), abs=1e-3)
    assert adjusted_rand_score(fit.labels, theirs.predict(points)) > 0.99


def test_the_usual_start_is_as_good_as_scikit_learns_ten():
    ratios = [
        core.k_means(x, 6).losses[-1] * 300 / KMeans(6, n_init=10, random_state=0).fit(x).inertia_
        for x in map(clouds, range(6))
    ]
    assert np.mean(ratios) < 1.01


@BOTH
def test_each_step_lowers_the_loss_and_is_scored_by_its_own_groups(method):
    points = clouds(5)
    fit = method(points, 4, start=3)
    assert fit.run.n_steps > 3
    assert (np.diff(fit.losses) < 1e-6).all()
    values = core.score_steps(fit.run, steps=range(4), known=fit.labels).values
    for step in range(4):
        groups = fit.assign(points, step)
        assert values["silhouette"][step] == pytest.approx(silhouette_score(points, groups), abs=1e-5)
        assert values["ch"][step] == pytest.approx(calinski_harabasz_score(points, groups))
        assert values["ari"][step] == pytest.approx(adjusted_rand_score(fit.labels, groups))


@BOTH
def test_units_order_and_pickling_change_nothing(method):
    points = clouds(1)
    labels = method(points, 3).labels
    assert (method(points[::-1], 3).labels[::-1] == labels).all()
    assert (method(points * 1e-9 + 1e-3, 3).labels == labels).all()
    assert (pickle.loads(pickle.dumps(method(points, 3))).predict(points) == labels).all()


@BOTH
def test_ties_constant_columns_and_a_centre_with_no_rows(method):
    points = np.c_[np.repeat([0.0, 1, 5], 4), np.ones(12)]
    assert method(points, 3).run.sizes.tolist() == [4, 4, 4]
    assert method(np.ones((5, 2)), 1).modes.tolist() == [[1, 1]]
    far = method(points, 2, start=[[0, 1], [1e4, 1]])
    assert np.isfinite(far.centres).all()
    assert set(far.predict([[1e4, 1], [0, 1]])) <= set(far.labels)


@BOTH
def test_many_rows_are_fitted_on_a_sample_and_all_are_labelled(method):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=25_000)
    fit = method(rng.normal(size=(25_000, 1)) + 12 * truth[:, None], 2)
    assert "sample of 20,000" in fit.run.approximation
    assert adjusted_rand_score(truth, fit.labels) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_clusters": 4}, "from 1 to 3"),
        ({"n_clusters": 2, "start": [[0]]}, "a row for each centre"),
        ({"n_clusters": 2, "start": -1}, "seed"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        core.k_means([0, 0, 1, 2], **options)
