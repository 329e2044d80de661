import numpy as np
import pytest
from scipy.stats import kstest, norm

from meanshift_lab.core.checks import EXACT_ROWS
from meanshift_lab.core.demos.known_densities import EXTENT, TRUE_DENSITIES
from meanshift_lab.core.demos.sharpening import sharpen_column, sharpen_known
from meanshift_lab.core.numerics import seeded


def two_bumps(size, seed=0):
    return TRUE_DENSITIES["two_bumps"].sample(size, np.random.default_rng(seed))


@pytest.mark.parametrize("name", TRUE_DENSITIES)
def test_samples_follow_their_density(name):
    x = np.linspace(-EXTENT, EXTENT, 8001)
    cumulative = np.cumsum(TRUE_DENSITIES[name].pdf(x)) * 0.001
    sample = TRUE_DENSITIES[name].sample(5000, np.random.RandomState(0))
    assert cumulative[-1] == pytest.approx(1, abs=1e-3)
    assert kstest(sample, lambda values: np.interp(values, x, cumulative)).pvalue > 0.01


def test_one_step_is_best_for_two_bumps():
    result = sharpen_known(steps=5)
    expected = np.array([5.3, 2.0, 3.5, 12.1, 24.5, 32.5]) / 1000
    # The expected curve is itself a mean of 20 samples.
    assert (np.abs(result.error - expected) < 2 * np.sqrt(2) * result.error_margin).all()
    assert result.best_step == 1


def test_bias_and_variance_before_sharpening_match_their_closed_forms():
    h, n = 0.45, 100
    result = sharpen_known("normal", size=n, bandwidth=h, steps=1, samples=200)

    def overlap(variance):
        return norm.pdf(0, scale=np.sqrt(variance))

    assert result.bias[0] == pytest.approx(overlap(2 + 2 * h**2) - 2 * overlap(2 + h**2) + overlap(2), rel=0.2)
    assert result.variance[0] == pytest.approx((overlap(2 * h**2) - overlap(2 + 2 * h**2)) / n, rel=0.15)
    assert result.bias + result.variance == pytest.approx(result.error)


@pytest.mark.parametrize("name", TRUE_DENSITIES)
@pytest.mark.parametrize("bandwidth", [0.1, 0.45, 2])
def test_the_error_is_the_integral_of_a_plain_estimate(name, bandwidth):
    rng, x = seeded(0), np.linspace(-15, 15, 6000)
    samples = [TRUE_DENSITIES[name].sample(60, rng) for _ in range(2)]
    curves = np.array([norm.pdf(x[:, None], sample, bandwidth).mean(axis=1) for sample in samples])
    expected = np.trapezoid((curves - TRUE_DENSITIES[name].pdf(x)) ** 2, x).mean()
    assert sharpen_known(name, size=60, bandwidth=bandwidth, samples=2).error[0] == pytest.approx(expected, rel=0.01)


def test_frames_are_blurring_steps_and_their_estimates():
    result = sharpen_known(size=100, steps=3, samples=2)
    sample = result.positions[0]
    for step in range(4):
        assert result.positions[step] == pytest.approx(sample, abs=2e-3)
        assert result.estimates[step] == pytest.approx(norm.pdf(result.x[:, None], sample, 0.45).mean(axis=1), abs=1e-3)
        pull = norm.pdf(sample[:, None], sample, 0.45 / np.sqrt(2))
        sample = pull @ sample / pull.sum(axis=1)


def test_held_out_likelihood_tracks_the_likelihood_of_fresh_data():
    result = sharpen_column(two_bumps(1000), bandwidth=0.45, steps=5)
    fresh = two_bumps(2000, seed=1)
    expected = [np.log(norm.pdf(fresh[:, None], sample, 0.45).mean(axis=1)).mean() for sample in result.positions]
    assert result.likelihood == pytest.approx(expected, abs=0.06)
    assert expected[0] < expected[result.best_step] > max(expected) - result.likelihood_margin[result.best_step]


def test_held_out_rows_take_no_part_in_their_own_score():
    # A row that stayed in would put a spike of height 1 / (n h √2π), about 20, under itself.
    assert sharpen_column(two_bumps(200), bandwidth=1e-4).likelihood.max() < -2


def test_an_outlier_and_the_order_of_rows_change_little():
    column = two_bumps(400)
    plain = sharpen_column(column, bandwidth=0.45)
    assert sharpen_column(column[::-1], bandwidth=0.45).likelihood == pytest.approx(plain.likelihood)
    spoilt = sharpen_column(np.append(column, 1e6), bandwidth=0.45)
    assert np.diff(spoilt.likelihood) == pytest.approx(np.diff(plain.likelihood), abs=0.02)
    assert spoilt.x.max() < 10


def test_rows_without_weight_are_left_out():
    column = two_bumps(300)
    weighted = sharpen_column(column, bandwidth=0.3, weights=2.0 * (column > 0))
    assert weighted.likelihood == pytest.approx(sharpen_column(column[column > 0], bandwidth=0.3).likelihood)


def test_a_large_column_is_sampled():
    result = sharpen_column(two_bumps(50_000), steps=2)
    assert (result.estimated_from, result.positions.shape) == (EXACT_ROWS, (3, EXACT_ROWS))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sharpen_known("square"), "two_bumps"),
        (lambda: sharpen_known(size=1), "sample size"),
        (lambda: sharpen_known(bandwidth=np.nan), "bandwidth"),
        (lambda: sharpen_column([1, 2, 3]), "at least 10 rows"),
        (lambda: sharpen_column([7] * 50), "not all equal"),
        (lambda: sharpen_column(np.ones((50, 2))), "one column"),
        (lambda: sharpen_column(range(50), bandwidth=0), "bandwidth"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_long_tail_does_not_squeeze_the_curves_and_its_share_is_given():
    values = np.random.RandomState(0).lognormal(0, 2, 600)
    result = sharpen_column(values, bandwidth=0.2, steps=1)
    assert result.x[-1] < 2 * np.quantile(values, 0.95)
    assert result.x[1] - result.x[0] < 0.2 / 3
    assert result.beyond == pytest.approx(np.mean(values > result.x[-1]))
    assert np.trapezoid(result.estimates[0], result.x) == pytest.approx(1 - result.beyond, abs=0.005)
