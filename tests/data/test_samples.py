import json

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from meanshift_lab.core import auto, clues, mean_shift
from meanshift_lab.data import SAMPLES, load_sample, prepare

GENERATED = [name for name, sample in SAMPLES.items() if sample.size]


def points_and_truth(name):
    sample, frame = SAMPLES[name], load_sample(name).frame
    prepared = prepare(frame, sample.columns, scaling=sample.scaling)
    return prepared.points, frame[sample.labels].iloc[prepared.rows] if sample.labels else None


def own_run(name):
    options = dict(SAMPLES[name].method)
    points, _ = points_and_truth(name)
    supervised = {"clues": clues, "auto": auto}.get(options.pop("method"))
    return supervised(points).run if supervised else mean_shift(points, **options)


@pytest.mark.parametrize(
    ("name", "clusters", "agreement"),
    [
        ("two_normals", 2, 0.97),
        ("blobs", 4, 0.97),
        ("moons", 2, 0.97),
        ("mixture", 2, 0.9),
        ("penguins", 3, 0.8),
        ("iris", 3, 0.8),
    ],
)
def test_a_samples_own_method_finds_its_clusters(name, clusters, agreement):
    run = own_run(name)
    assert len(run.modes) == clusters
    assert adjusted_rand_score(points_and_truth(name)[1], run.labels) > agreement


def test_the_first_sample_is_worth_watching():
    assert 5 <= own_run("two_normals").n_steps <= 12
    options = {name: value for name, value in SAMPLES["two_normals"].method.items() if name != "method"}
    draws = [load_sample("two_normals", seed=seed).frame[["x", "y"]] for seed in range(100, 120)]
    assert np.mean([len(mean_shift(draw, **options).modes) == 2 for draw in draws]) > 0.5
    (left, narrow), (right, wide) = SAMPLES["two_normals"].truth
    assert np.linalg.norm(np.subtract(left, right)) > 3 * (narrow + wide)


def test_noise_converges_to_clusters_that_are_not_there():
    run = own_run("noise")
    assert run.converged
    assert len(run.modes) > 2


def test_the_broken_ring_behaves_as_the_original_does():
    points, truth = points_and_truth("broken_ring")

    def shrunk(k, **options):
        return mean_shift(points, k=k, statistic="median", blurring=True, **options)

    assert len(own_run("broken_ring").modes) == 10
    assert [len(shrunk(k).modes) for k in (150, 200)] == [6, 4]
    assert adjusted_rand_score(truth, clues(points).labels) == 1
    assert adjusted_rand_score(truth, shrunk(200, sinks=[((0, 0), 0.09)]).labels) == 1


def test_the_broken_ring_has_its_shape_at_any_size():
    frame = load_sample("broken_ring", 4_001, 3).frame
    radius, in_disc = np.hypot(frame.x, frame.y), frame.truth == "disc"
    assert (len(frame), in_disc.sum()) == (4_001, 1_000)
    assert radius[in_disc].max() <= 0.075001
    assert radius[~in_disc].between(0.109999, 0.150001).all()
    assert frame.loc[~in_disc, ["x", "y"]].abs().min(axis=None) >= 0.022
    assert (frame.loc[frame.truth == "upper left", ["x", "y"]] * [-1, 1] > 0).all(axis=None)


def test_prostate_gives_clusters_of_the_papers_sizes():
    assert own_run("prostate").sizes.tolist() == [32, 19, 18, 17, 11]


def test_prostate_gives_the_authors_labels(shared):
    expected = json.loads((shared / "reference" / "expected.json").read_text())["clues"]
    labels = next(
        entry["labels"] for entry in expected if (entry["data"], entry["index"]) == ("prostate", "silhouette")
    )
    assert adjusted_rand_score(labels, own_run("prostate").labels) == 1


def test_iris_is_fishers():
    np.testing.assert_array_equal(points_and_truth("iris")[0], load_iris().data)


@pytest.mark.parametrize("name", [name for name, sample in SAMPLES.items() if sample.truth])
def test_the_stated_normals_are_the_ones_drawn(name):
    sample = SAMPLES[name]
    clusters = load_sample(name, 20_000).frame.groupby("truth", sort=False)
    for (_, cluster), (center, sigma) in zip(clusters, sample.truth, strict=True):
        np.testing.assert_allclose(cluster[list(sample.columns)].mean(), center, atol=0.05)
        np.testing.assert_allclose(cluster[list(sample.columns)].std(), sigma, rtol=0.04)


@pytest.mark.parametrize("name", GENERATED)
def test_a_link_keeps_drawing_the_same_points(name):
    totals = {
        "two_normals": 984.80715,
        "blobs": 1568.97403,
        "moons": 372.12905,
        "noise": 298.36713,
        "mixture": 450.43549,
        "broken_ring": 44.16132,
    }
    frame = load_sample(name, 300, 7).frame
    assert frame.select_dtypes("number").abs().sum().sum() == pytest.approx(totals[name], abs=1e-4)
    assert not frame.equals(load_sample(name, 300, 8).frame)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("rings",), "no sample"), (("blobs", 2_000_001), "size"), (("blobs", 2.5), "size"), (("blobs", 300, -1), "seed")],
)
def test_bad_requests_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        load_sample(*arguments)
