"""`MeanShift` gives scikit-learn's answers, and ours when it is asked to."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster
from sklearn.datasets import make_blobs

from meanshift_lab import core, estimators
from meanshift_lab.estimators import MeanShift
from tests.datasets import ridges, three_blobs


def assert_as_theirs(points, **parameters):
    ours, theirs = MeanShift(**parameters).fit(points), cluster.MeanShift(**parameters).fit(points)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, rtol=1e-6, atol=1e-6)
    assert ours.labels_.tolist() == theirs.labels_.tolist()
    assert ours.n_iter_ == theirs.n_iter_
    assert ours.predict(points * 1.1).tolist() == theirs.predict(points * 1.1).tolist()
    return ours


def test_the_parameters_and_defaults_are_theirs():
    assert MeanShift().get_params().items() >= cluster.MeanShift().get_params().items()
    for name in ("estimate_bandwidth", "get_bin_seeds"):
        ours, theirs = (inspect.signature(getattr(module, name)).parameters for module in (estimators, cluster))
        assert [(each.name, each.default) for each in ours.values()] == [(n, p.default) for n, p in theirs.items()]


def test_their_documented_example():
    points, _ = make_blobs(n_samples=10_000, centers=[[1, 1], [-1, -1], [1, -1]], cluster_std=0.6, random_state=0)
    bandwidth = estimators.estimate_bandwidth(points, quantile=0.2, n_samples=500)
    assert bandwidth == pytest.approx(cluster.estimate_bandwidth(points, quantile=0.2, n_samples=500), rel=1e-12)
    assert len(assert_as_theirs(points, bandwidth=bandwidth, bin_seeding=True).cluster_centers_) == 3


@pytest.mark.filterwarnings("ignore:Binning data failed")
@pytest.mark.parametrize("seed", range(16))
def test_random_data_and_parameters(seed):
    random = np.random.default_rng(seed)
    points = ridges(70, random.choice([1, 2, 5, 20]), seed)
    parameters = {
        "bandwidth": cluster.estimate_bandwidth(points, quantile=random.choice([0.05, 0.2])) if seed % 4 else None,
        "bin_seeding": bool(seed % 2) and points.shape[1] < 20,
        "seeds": random.normal(size=(9, points.shape[1])) * 0.2 + points[:9] if seed % 5 == 0 else None,
        "min_bin_freq": int(random.choice([1, 3])),
        "cluster_all": bool(random.integers(2)),
        "max_iter": int(random.choice([0, 2, 300])),
    }
    assert_as_theirs(points, **parameters)


@pytest.mark.parametrize("bin_seeding", [False, True])
def test_rows_on_the_edge_of_a_window_and_a_far_outlier(bin_seeding):
    points = np.vstack([np.random.default_rng(0).integers(0, 25, (90, 2)), [[1e6, 0], [1e6 + 3, 4], [1e6 + 6, 8]]])
    ours, theirs = (kind(bandwidth=5, bin_seeding=bin_seeding).fit(points) for kind in (MeanShift, cluster.MeanShift))
    assert ours.cluster_centers_.tolist() == theirs.cluster_centers_.tolist()


@pytest.mark.parametrize("bin_seeding", [False, True])
@pytest.mark.parametrize("name", ["banknote", "iris", "seeds", "thyroid", "wine"])
def test_real_tables(shared, name, bin_seeding):
    frame = pd.read_csv(shared / "real" / f"{name}.csv.gz").drop(columns="label")
    assert_as_theirs(frame, bin_seeding=bin_seeding)


def test_the_functions():
    points = ridges(80, 2)
    for side in (0.3, np.float64(0.3)):
        ours, theirs = (sorted(module.get_bin_seeds(points, side, 2).tolist()) for module in (estimators, cluster))
        assert ours == theirs
    assert estimators.mean_shift(points, bandwidth=1)[1].tolist() == cluster.mean_shift(points, bandwidth=1)[1].tolist()


def test_bin_seeds_far_from_zero_stay_on_their_bins():
    model = MeanShift(bandwidth=2, bin_seeding=True).fit(np.reshape([0, 1, 10, 11], (-1, 1)) + 1_700_000_000)
    assert (model.cluster_centers_ - 1_700_000_000).tolist() == [[10.5], [0.5]]


def test_single_precision_stays_single():
    assert MeanShift(bandwidth=1).fit(ridges(50, 2).astype(np.float32)).cluster_centers_.dtype == np.float32


@pytest.mark.parametrize("values", [[4] * 5 + [9] * 5, [1, 1.2, 1.4, 8, 8.2, 8.4]])
def test_an_estimated_bandwidth_of_zero_is_replaced(values):
    points = np.reshape(values, (-1, 1))
    assert estimators.estimate_bandwidth(points) == 0
    assert core.adjusted_rand(MeanShift().fit_predict(points), points[:, 0] > 6) == 1


@pytest.mark.parametrize("parameters", [{}, {"bin_seeding": True, "min_bin_freq": 4, "bandwidth": 0.7}])
def test_weights_are_repeated_rows(parameters):
    points, counts = ridges(60, 2), np.random.default_rng(1).integers(0, 4, 60)
    ours = MeanShift(**parameters).fit(points, sample_weight=counts)
    theirs = cluster.MeanShift(**parameters).fit(points.repeat(counts, axis=0))
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_)
    shares = MeanShift(**parameters).fit(points, sample_weight=np.full(60, 1 / 60))
    np.testing.assert_allclose(shares.cluster_centers_, MeanShift(**parameters).fit(points).cluster_centers_)


def test_a_row_is_labelled_by_its_nearest_centre_or_by_its_path():
    points = np.reshape([0, 0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 7, 7], (-1, 1))
    for rule, label in (("nearest", 1), ("path", 0)):
        for bin_seeding in (False, True):
            model = MeanShift(bandwidth=1, kernel="gaussian", assign_labels=rule, bin_seeding=bin_seeding).fit(points)
            np.testing.assert_allclose(model.cluster_centers_[:, 0], [0.689, 6.982], atol=0.005)
            assert model.labels_[10] == model.predict([[4]])[0] == label


@pytest.mark.parametrize(
    "window",
    [{"kernel": "gaussian"}, {"kernel": "flat", "bandwidth": 1, "blurring": True}, {"k": 12, "statistic": "median"}],
)
def test_our_own_windows_give_the_librarys_run(window):
    points = ridges(120, 2)
    model, run = MeanShift(assign_labels="path", **window).fit(points), core.mean_shift(points, **window)
    assert model.labels_.tolist() == run.labels.tolist() == model.run_.labels.tolist()
    assert model.cluster_centers_.tolist() == run.modes.tolist()
    assert run.n_steps > 2
    assert MeanShift(max_iter=1, **window).fit(points).run_.n_steps == 2


def test_paths_tell_apart_modes_that_are_a_hair_apart():
    points = np.repeat([0, 5, 5 + 1e-9], 5)[:, None]
    labels = MeanShift(k=3, statistic="median", blurring=True, assign_labels="path").fit_predict(points)
    assert labels.tolist() == [0] * 5 + [1] * 5 + [2] * 5


def test_the_gaussian_leaves_out_only_rows_that_are_far_from_their_centre():
    points = np.array([[0], [0.1], [-0.1], [0], [0], [0], [0], [0], [1.5], [2.6]])
    labels = MeanShift(kernel="gaussian", bandwidth=1, cluster_all=False).fit_predict(points)
    assert labels.tolist() == [0] * 9 + [-1]


def test_the_run_waits_until_it_is_read_and_is_of_the_fit(monkeypatch):
    points = three_blobs(90)[0]
    with monkeypatch.context() as patch:
        patch.delattr(core, "mean_shift")
        model = MeanShift(bandwidth=3).fit(points)
        patch.setattr(core, "mean_shift", pytest.fail, raising=False)
        assert dir(model)
        assert model._repr_html_()
    expected = core.mean_shift(points, bandwidth=3, kernel="flat")
    points[:] = 0
    model = pickle.loads(pickle.dumps(model.set_params(bandwidth=99)))
    assert model.run_.modes.tolist() == expected.modes.tolist()
    assert not hasattr(MeanShift(), "run_")


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"bandwidth": 0}, "bandwidth must be a positive"),
        ({"bandwidth": 0.1, "seeds": [[99, 99]]}, "No point was within bandwidth"),
        ({"bin_seeding": True, "min_bin_freq": 99}, "No point was within bandwidth"),
        ({"seeds": [[1, 2, 3]]}, "3 columns"),
        ({"bin_seeding": True, "blurring": True}, "Seeds need"),
        ({"k": 5, "cluster_all": False}, "needs a bandwidth"),
        ({"k": 5, "bandwidth": 1}, "either K or a bandwidth"),
        ({"statistic": "median"}, "median needs K"),
        ({"kernel": "box"}, "no kernel called"),
        ({"assign_labels": "mode"}, "assign_labels"),
        ({"cluster_all": "no"}, "True or False"),
        ({"max_iter": -1}, "max_iter"),
    ],
)
def test_refusals(parameters, cause):
    with pytest.raises(ValueError, match=cause):
        MeanShift(**parameters).fit(three_blobs(30)[0])
