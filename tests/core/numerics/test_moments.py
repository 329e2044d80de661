import numpy as np
import pandas as pd
import pytest
from scipy import stats

from meanshift_lab.core.numerics.moments import column_moments, quantiles
from meanshift_lab.core.numerics.summaries import Box, box_of, standard_scores


@pytest.mark.parametrize("seed", range(20))
def test_quantiles_treat_a_weight_as_repeated_rows(seed):
    random = np.random.default_rng(seed)
    values, weights = random.normal(size=8), random.integers(1, 4, 8)
    repeated = np.repeat(values, weights)
    levels = [0.25, 0.5, 0.75]
    expected = np.quantile(repeated, levels, method="averaged_inverted_cdf")
    assert quantiles(values, weights / 10, levels) == pytest.approx(expected)
    assert quantiles(repeated, np.ones(len(repeated)), 0.5) == pytest.approx(np.median(repeated))


def test_no_values_have_no_median():
    assert np.isnan(quantiles(np.empty(0), np.empty(0), 0.5))


def test_whiskers_stop_short_of_an_outlier():
    assert box_of(np.array([1.0, 2, 3, 4, 5, 6, 7, 50]), np.ones(8)) == Box(1, 2.75, 4.5, 6.25, 7)


@pytest.mark.parametrize("size", [1, 2, 5, 12])
def test_a_box_has_the_quartiles_of_its_repeated_rows(size):
    random = np.random.default_rng(size)
    values, weights = random.normal(size=size), random.integers(1, 4, size)
    box = box_of(values, weights.astype(float))
    expected = np.quantile(np.repeat(values, weights), [0.25, 0.5, 0.75])
    assert [box.lower_quartile, box.median, box.upper_quartile] == pytest.approx(expected)


def test_column_moments_match_pandas():
    random = np.random.default_rng(0)
    points, weights = 1e6 + random.normal(size=(41, 3)), np.append(random.integers(1, 4, 40), 1)
    codes = np.append(np.arange(40) % 4, 4)
    groups = pd.DataFrame(points.repeat(weights, axis=0)).groupby(codes.repeat(weights))
    means, variances = column_moments(points, codes, weights)
    np.testing.assert_allclose(means, groups.mean(), rtol=1e-12)
    np.testing.assert_allclose(variances, groups.var(), rtol=1e-6)


def test_standard_scores_match_scipy_and_are_zero_in_a_constant_column():
    points, weights = np.array([[1, 0.1], [2, 0.1], [7, 0.1]]), np.array([1, 3, 2])
    scores = standard_scores(points, points, weights)
    assert scores[:, 0] == pytest.approx(stats.zmap(points[:, 0], points[:, 0].repeat(weights)))
    assert not scores[:, 1].any()
