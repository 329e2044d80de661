import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from meanshift_lab.core.variance.mixture import expect, maximise
from tests.datasets import blobs

POINTS, LABELS = blobs([300, 200], [[0, 0, 0], [3, 1, 0]], [1, 1.5])
FROM_LABELS = np.eye(2)[:, LABELS]


def test_the_e_step_is_bayes_rule():
    mixture = maximise(POINTS, FROM_LABELS)
    parts = [POINTS[k == LABELS] for k in range(2)]
    joint = [len(p) / 500 * multivariate_normal(p.mean(axis=0), np.cov(p.T, ddof=0)).pdf(POINTS) for p in parts]
    shares, log_density = expect(POINTS, mixture)
    np.testing.assert_allclose(shares, joint / np.sum(joint, axis=0))
    np.testing.assert_allclose(log_density, np.log(np.sum(joint, axis=0)))


def test_the_two_steps_reach_the_fit_of_scikit_learn():
    mixture = maximise(POINTS, FROM_LABELS)
    expected = GaussianMixture(2, means_init=mixture.centers, tol=1e-12, reg_covar=0, max_iter=999, random_state=0)
    expected.fit(POINTS)
    for _ in range(300):
        mixture = maximise(POINTS, expect(POINTS, mixture)[0])
    assert mixture.counts / 500 == pytest.approx(expected.weights_, abs=1e-4)
    assert mixture.covariances == pytest.approx(expected.covariances_, abs=1e-4)
