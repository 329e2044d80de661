"""The coarse answers for very large tables, reached here by allowing less work."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import mean_shift
from meanshift_lab.core.engine import strategy
from meanshift_lab.core.engine.joining import paths
from tests.datasets import mode_name, ridges, three_blobs


def stated_agreement(run):
    return float(re.search(r"Rand index of (\d\.\d\d)", run.approximation)[1])


def test_rows_that_only_follow_state_how_well_that_works(monkeypatch):
    points = np.vstack([ridges(8000, 4), [[40, 0, 0, 0]]])
    moved = mean_shift(points, bandwidth=0.15)
    monkeypatch.setattr(paths, "MOST_WORK", 1e7)
    run = mean_shift(points, bandwidth=0.15)
    assert "follow the nearest" in run.approximation
    agreement = adjusted_rand_score(moved.labels, run.labels)
    assert agreement < 0.92
    assert stated_agreement(run) == pytest.approx(agreement, abs=0.05)  # the error of a trial on 512 rows
    assert run.sizes[run.labels[-1]] == 1


@pytest.mark.parametrize(
    "options", [{"bandwidth": 2.5, "blurring": True}, {"k": 2500}, {"k": 3000, "blurring": True}], ids=mode_name
)
def test_a_pooled_run_labels_every_row_and_states_its_agreement(options, monkeypatch):
    monkeypatch.setattr(strategy, "MOST_WORK", 1e6)
    monkeypatch.setattr(strategy, "POOLED_POINTS", 600)
    points, truth = three_blobs(9000, 6, gap=14)
    run = mean_shift(points, **options)
    assert stated_agreement(run) == adjusted_rand_score(truth, run.labels) == 1
    assert run.sizes.sum() == len(points)
    assert run.window(0).k == options.get("k")
    assert_array_equal(run.positions(0), points)
    assert_allclose(run.positions(run.n_steps), run.modes[run.labels], atol=0.5)


def test_pooling_that_is_too_coarse_for_k_says_so(monkeypatch):
    monkeypatch.setattr(strategy, "MOST_WORK", 1e6)
    monkeypatch.setattr(strategy, "POOLED_POINTS", 600)
    run = mean_shift(ridges(9000, 4), k=10, blurring=True)
    assert run.window(0).k == 150
    assert "K was raised to 150" in run.approximation
    assert stated_agreement(run) < 0.8


def test_a_small_cluster_that_no_guide_is_in_keeps_all_its_rows(monkeypatch):
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(size=(40_000, 5)), random.normal(30, 0.5, (400, 5))])
    monkeypatch.setattr(paths, "MOST_WORK", 1e6)
    run = mean_shift(points, bandwidth=1.5, weights=np.r_[np.ones(40_000), np.full(400, 1e-4)])
    assert "follow the nearest" in run.approximation
    assert np.bincount(run.labels).tolist() == [40_000, 400]


def test_moving_the_doubtful_rows_beats_following_the_nearest(monkeypatch):
    points = ridges(40_000, 4)
    monkeypatch.setattr(paths, "MOST_WORK", 1e12)
    moved = mean_shift(points, bandwidth=0.2).labels
    monkeypatch.setattr(paths, "_BRIEF", 1e-5)
    run = mean_shift(points, bandwidth=0.2)
    n_moved = int(re.search(r"About ([\d,]+)", run.approximation)[1].replace(",", ""))
    nearest = KDTree(points[:n_moved]).query(points)[1]
    assert n_moved < len(points) / 2
    assert 1 - adjusted_rand_score(moved, run.labels) < (1 - adjusted_rand_score(moved, moved[nearest])) / 2
