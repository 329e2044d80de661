import numpy as np
import pytest
from sklearn.decomposition import PCA

from meanshift_lab.core.numerics.pca import principal_axes


def test_axes_agree_with_scikit_learn_on_repeated_rows_far_from_the_origin():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(9000, 5)) @ rng.normal(size=(5, 5))
    weights = rng.integers(3, size=9000)
    expected = PCA(2).fit(points.repeat(weights, axis=0))
    found = principal_axes(points + 1e9, weights=weights)
    assert found.center - 1e9 == pytest.approx(expected.mean_, abs=1e-4)
    assert found.basis == pytest.approx(expected.components_.T, abs=1e-5)
    assert found.explained == pytest.approx(expected.explained_variance_ratio_)


def test_one_column_has_one_axis():
    found = principal_axes([1, 2, 4])
    assert found.basis.tolist() == [[1, 0]]
    assert found.explained.tolist() == [1, 0]


def test_equal_rows_explain_nothing():
    assert np.isnan(principal_axes(np.ones((4, 3))).explained).all()
