import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from meanshift_lab import core, data
from meanshift_lab.core.run import StepState
from meanshift_lab.core.segmentation.joint_shift import climb
from meanshift_lab.core.segmentation.regions import find_segments


@pytest.fixture(scope="module")
def photo():
    return data.load_sample("astronaut").colours.reshape(288, 288, 3)[::4, ::4]


def squares():
    """Two squares of one colour on a ground of another, with noise."""
    parts = np.zeros((40, 70), dtype=int)
    parts[10:30, 8:28], parts[10:30, 42:62] = 1, 2
    colours = np.array([[30, 0, 0], [60, 30, 10], [60, 30, 10]])
    return colours[parts] + np.random.default_rng(0).normal(0, 1.5, (40, 70, 3)), parts.ravel()


def test_position_tells_apart_what_colour_cannot():
    picture, parts = squares()
    assert adjusted_rand_score(parts > 0, core.segment(picture).labels) == 1
    assert adjusted_rand_score(parts, core.segment(picture, spatial_bandwidth=8).labels) == 1


def test_on_colour_it_is_the_engines_answer_on_every_pixel(photo):
    whole = core.mean_shift(photo.reshape(-1, 3), bandwidth=14, kernel="epanechnikov")
    assert adjusted_rand_score(whole.labels, core.segment(photo, bandwidth=14).labels) > 0.97


@pytest.mark.parametrize("side", [1.5, 4, 100])
def test_a_step_by_blocks_is_the_step_over_all_pairs(side):
    rng = np.random.default_rng(0)
    points, masses = rng.uniform(0, [9, 5, 4, 1], (900, 4)), rng.integers(1, 9, 900).astype(float)
    weights = (1 - cdist(points, points, "sqeuclidean")).clip(0) * masses
    state = next(climb(StepState(points, masses, np.arange(900)), side, lambda _: None))
    gaps = np.abs(state.places[state.parent] - weights @ points / weights.sum(axis=1, keepdims=True)).max(axis=1)
    assert np.median(gaps) < 2e-3
    assert gaps.max() < 0.15  # the cell in which points become one


def test_regions_are_scipys_connected_components():
    modes = np.random.default_rng(0).integers(2, size=(30, 41))
    (ones, count), (zeros, _) = ndimage.label(modes), ndimage.label(1 - modes)
    pixels = np.argwhere(modes >= 0)[:, ::-1]
    found = find_segments(pixels, modes.ravel(), np.array([[0.0], [5.0]]), 0)
    assert adjusted_rand_score(np.where(modes, ones, count + zeros).ravel(), found) == 1


def test_segments_are_connected_and_not_small_and_the_groups_only_merge(photo):
    run = core.segment(photo, spatial_bandwidth=6)
    labels = run.labels.reshape(photo.shape[:2])
    assert {ndimage.label(labels == label)[1] for label in range(len(run.modes))} == {1}
    assert run.sizes.min() >= 9
    np.testing.assert_allclose(run.modes[3], photo[labels == 3].mean(axis=0))
    for step in range(1, run.n_steps, 5):
        groups = run.groups(step)
        assert len(set(zip(groups, run.groups(step + 1), strict=True))) == len(set(groups))


def test_a_hole_parts_a_segment_and_an_island_stays():
    pixels = np.array([(x, y) for x in [*range(10), *range(12, 22), 30] for y in range(3)]) + 1000
    run = core.segment(np.zeros((len(pixels), 1)), pixels=pixels, spatial_bandwidth=8)
    assert run.sizes.tolist() == [30, 30, 3]


@pytest.mark.parametrize(
    ("colours", "options", "cause"),
    [
        (np.ones((4, 3)), {}, "height, a width and channels"),
        (np.ones((2, 3)), {"pixels": [[0.5, 1], [1, 1]]}, "whole column and row"),
        (np.ones((2, 3)), {"pixels": [[0, 0], [10**5, 10**5]]}, "spread over"),
        (np.eye(3)[None], {"bandwidth": 1e-4}, "too small"),
        (np.eye(3)[None], {"spatial_bandwidth": 0.5}, "under one pixel"),
    ],
)
def test_refusals(colours, options, cause):
    with pytest.raises(ValueError, match=cause):
        core.segment(colours, **options)
