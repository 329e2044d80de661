import numpy as np
import pytest
from scipy.stats import multivariate_hypergeom

from meanshift_lab.core.numerics.codes import compact
from meanshift_lab.core.numerics.sampling import draw_copies, sample_rows, seeded, stratified_sample


@pytest.mark.parametrize("spacing", [1, 3, 10**9])
def test_compact_codes_keep_their_order(spacing):
    assert compact(np.array([2, 0, 2, 1]) * spacing).tolist() == [2, 0, 2, 1]


def test_every_code_gets_its_due_and_keeps_its_mass():
    codes = np.random.default_rng(0).permutation(np.repeat([0, 1, 2, 3], [75_000, 24_797, 200, 3]))
    sample = stratified_sample(codes, np.ones(len(codes)), 1000, 40)
    assert np.bincount(codes[sample.rows]) == pytest.approx([750, 248, 40, 3], abs=1)
    assert np.bincount(codes[sample.rows], sample.stands_for) == pytest.approx(np.bincount(codes))
    assert (np.diff(sample.rows) > 0).all()


@pytest.mark.parametrize("n_codes", [1, 50, 5000, 50_000])
def test_a_sample_has_its_size_and_is_fair_however_many_the_codes(n_codes):
    rng = np.random.default_rng(1)
    codes, weights = compact(rng.integers(n_codes, size=50_000)), rng.integers(5, size=50_000).astype(float)
    sample = stratified_sample(codes, weights, 400, 0)
    assert len(sample.rows) == pytest.approx(400, abs=1)
    assert sample.weights.min() > 0
    assert sample.stands_for.sum() == pytest.approx(weights.sum())
    assert np.average(sample.weights, weights=sample.stands_for) == pytest.approx(3, abs=0.15)


def test_a_very_heavy_row_is_always_there_and_crowds_out_no_others():
    weights = np.r_[1e9, np.ones(9999)]
    sample = stratified_sample(np.zeros(10_000, dtype=np.intp), weights, 100, 100)
    assert sample.rows[0] == 0
    assert len(sample.rows) == pytest.approx(100, abs=1)
    assert sample.stands_for[1:].sum() == pytest.approx(9999, rel=0.05)


def test_copies_are_drawn_as_the_multivariate_hypergeometric_says():
    copies, random = np.array([1, 7, 2, 40, 0, 5, 3]), seeded()
    draws = np.array([draw_copies(copies, 30, random) for _ in range(2000)])
    law = multivariate_hypergeom(copies, 30)
    assert (draws.sum(axis=1) == 30).all()
    assert (draws <= copies).all()
    assert np.allclose(draws.mean(axis=0), law.mean(), atol=0.12)
    assert np.allclose(np.cov(draws.T), law.cov(), atol=0.3)


def test_the_random_stream_is_the_frozen_one():
    assert seeded().random_sample() == 0.6369616873214543
    assert sample_rows(1000, 4).tolist() == sorted(np.random.RandomState(np.random.PCG64(0)).permutation(1000)[:4])
