import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from meanshift_lab.core import auto
from meanshift_lab.core.automatic import api
from meanshift_lab.data import SAMPLES, load_sample, prepare
from tests.datasets import blobs, diagonal_blobs


def sample(name, **options):
    spec = SAMPLES[name]
    frame = load_sample(name, **options).frame.dropna(subset=list(spec.columns))
    return frame[list(spec.columns)].to_numpy(dtype=float), frame[spec.labels]


def assert_finds(known, labels, at_least=0.95):
    assert len(set(labels)) == len(set(known))
    assert adjusted_rand_score(known, labels) >= at_least


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(api, "SAMPLE_SIZE", 600)


@pytest.mark.parametrize(
    ("points", "labels"),
    [
        ([5], [0]),
        ([1, 2], [0, 0]),
        ([7, 7, 7, 7], [0] * 4),
        (range(7), [0] * 7),
        ([0, 1, 10, 11], [0, 0, 1, 1]),
        ([1, 1.2, 1.4, 8, 8.2, 8.4], [0, 0, 0, 1, 1, 1]),
        ([1, 1.2, 1.4, 8, 8.2, 8.4, 1000], [1, 1, 1, 0, 0, 0, 0]),
        (np.repeat([0.3, 0.1 + 0.2, 5], [10, 10, 20]), [0] * 20 + [1] * 20),
        (np.repeat([0, 0.1 + 0.2 - 0.3, 5], [10, 10, 20]), [0] * 20 + [1] * 20),
        ([0.3, 0.1 + 0.2], [0, 0]),
        ([4] * 5 + [9] * 5, [0] * 5 + [1] * 5),
        (np.repeat([0.4, 0.45, 5.4, 5.45], 9).reshape(4, 9), [0, 0, 1, 1]),
        (np.repeat([1, 5, 20], 30), np.repeat([0, 1, 2], 30)),
        (np.repeat([[0, 0], [5, 5], [10, 10]], 30, axis=0), np.repeat([0, 1, 2], 30)),
    ],
)
def test_a_handful_of_values(points, labels):
    assert auto(points).labels.tolist() == list(labels)


@pytest.mark.parametrize("columns", [1, 2, 10, 200])
def test_any_number_of_columns(columns):
    points, known = diagonal_blobs([90, 60, 40], columns, apart=12)
    assert_finds(known, auto(points).labels)
    assert not auto(points[known == 0]).labels.any()


def test_nine_in_ten_broken_rings_are_solved():
    solved = 0
    for seed in range(20):
        points, known = sample("broken_ring", seed=seed)
        labels = auto(points).labels
        solved += len(set(labels)) == 5 and adjusted_rand_score(known, labels) > 0.95
    assert solved >= 18


@pytest.mark.parametrize(
    "made",
    [
        datasets.make_moons(400, noise=0.08, random_state=0),
        datasets.make_circles(400, noise=0.05, factor=0.5, random_state=0),
        datasets.make_circles(1000, noise=0.07, factor=0.5, random_state=0),
    ],
    ids=["moons", "rings", "thick rings"],
)
def test_curved_shapes_stay_whole(made):
    assert_finds(made[1], auto(made[0]).labels)


def test_spiral_arms_stay_apart_at_their_sparse_tips():
    turn = np.tile(np.linspace(1.5, 8, 100), 3)
    known = np.repeat(np.arange(3), 100)
    angle = turn + known * 2 * np.pi / 3
    assert_finds(known, auto(np.c_[turn * np.cos(angle), turn * np.sin(angle)]).labels)


def test_penguins():
    points, species = sample("penguins")
    assert_finds(species, auto(scale(points)).labels, at_least=0.9)


@pytest.mark.parametrize("standardise", [False, True])
def test_old_faithful(shared, standardise):
    lines = [line.split() for line in (shared / "tables" / "faithful.dat").read_text().splitlines()]
    points = np.array([line[1:] for line in lines if len(line) == 3 and line[0].isdigit()], dtype=float)
    assert_finds(points[:, 0] > 3, auto(scale(points) if standardise else points).labels, at_least=0.85)


@pytest.mark.parametrize("name", ["aggregation", "atom", "flame", "hepta", "lsun", "spiral"])
def test_public_shapes(shared, name):
    frame = pd.read_csv(shared / "quality" / f"{name}.csv")
    assert_finds(frame["label"], auto(frame.drop(columns="label")).labels, at_least=0.9)


@pytest.mark.parametrize("kind", ["normal", "uniform"])
def test_noise_is_one_cluster(kind):
    generate = getattr(np.random.default_rng(0), kind)
    clouds = [generate(size=(150, d)) * np.r_[long, np.ones(d - 1)] for d in (1, 2, 3, 10, 30) for long in (1, 1, 8, 8)]
    assert sum(auto(cloud).verdict != "single" for cloud in clouds) <= 1


@pytest.mark.parametrize("columns", [1, 2, 10])
@pytest.mark.parametrize("kind", ["lognormal", "exponential"])
def test_a_skewed_cloud_is_never_separated(kind, columns):
    generate = getattr(np.random.default_rng(0), kind)
    assert "separated" not in {auto(generate(size=(rows, columns))).verdict for rows in (60, 200, 200)}


@pytest.mark.parametrize("seed", [7, 252])
def test_a_chance_dip_in_a_skewed_cloud_is_no_valley(seed):
    assert auto(np.random.default_rng(seed).lognormal(size=(60, 2))).verdict == "overlapping"


@pytest.mark.parametrize("seed", range(3))
def test_the_gap_between_small_moons_is_a_valley(seed):
    assert auto(datasets.make_moons(200, noise=0.08, random_state=seed)[0]).verdict == "separated"


def test_three_dozen_real_rows_are_enough_to_show_groups():
    points, random = scale(datasets.load_breast_cancer().data), np.random.default_rng(0)
    assert sum(auto(random.permutation(points)[:36]).verdict != "single" for _ in range(20)) >= 18


@pytest.mark.parametrize("seed", range(3))
def test_a_skewed_cluster_beside_a_valley_stays_whole(seed):
    points, known = np.random.default_rng(seed).gamma(3, size=(400, 3)), np.arange(400) < 60
    points[known, 0] -= 15
    assert_finds(known, auto(points).labels)


def test_columns_of_slight_noise_do_not_cut_curves():
    points, known = datasets.make_moons(800, noise=0.06, random_state=0)
    assert_finds(known, auto(np.c_[points, np.random.default_rng(0).normal(0, 0.06, (800, 3))]).labels)


def test_one_ring_is_one_cluster():
    assert auto(datasets.make_circles(300, noise=0.05, factor=0.99, random_state=0)[0]).verdict == "single"


def test_groups_with_no_valley_are_found_and_called_overlapping():
    points, known = blobs(300, 2.8 * np.eye(10)[:4])
    best = auto(points)
    assert best.verdict == "overlapping"
    assert "division" in best.reason
    assert_finds(known, best.labels, at_least=0.6)


def test_a_few_remote_rows_do_not_hide_groups_in_the_rest():
    points, known = blobs([150, 150, 12], np.outer([0, 1.2, 20], np.ones(8)))
    assert_finds(known, auto(points).labels, at_least=0.7)


def test_real_tables(shared):
    found, told = [], []
    for path in sorted((shared / "real").glob("*.csv.gz")):
        frame = pd.read_csv(path)
        known = frame.pop("label")
        best = auto(prepare(frame).points)
        found.append(adjusted_rand_score(known, best.labels))
        told.append(adjusted_rand_score(known, best.cut(known.nunique()).labels))
    assert np.mean(found) >= 0.72
    assert np.mean(told) >= 0.8


def test_mall_customers_are_five_groups(shared):
    points = prepare(pd.read_csv(shared / "real" / "Mall_Customers.csv").iloc[:, 3:]).points
    assert_finds(KMeans(5, n_init=10, random_state=0).fit_predict(points), auto(points).labels, at_least=0.9)


@pytest.mark.parametrize(("rows", "repeats", "noise"), [(20, 4, 1e-9), (50, 5, 0.01)])
def test_repeated_measurements_are_like_copies(rows, repeats, noise):
    random = np.random.default_rng(0)
    copies = np.repeat(random.normal(size=(rows, 2)), repeats, axis=0)
    assert auto(copies + noise * random.normal(size=copies.shape)).verdict == auto(copies).verdict == "single"


@pytest.mark.parametrize("seed", range(12))
def test_five_plain_groups_of_few_rows(seed):
    points, known = blobs([20] * 5, [[0, 0], [3, 3], [3, -3], [-3, 3], [-3, -3]], 0.8, seed)
    assert_finds(known, auto(points).labels, at_least=0.85)


def test_a_chance_dip_does_not_cut_a_moon():
    points, known = sample("moons", seed=11)
    assert_finds(known, auto(points).labels)


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize(("size", "columns"), [(100, 2), (100, 20), (2000, 2)])
def test_far_rows_are_outliers_with_the_nearest_label(size, columns):
    points, known = diagonal_blobs([size, size], columns, apart=12)
    far = np.outer([-30, -31, 50], np.ones(columns)) / np.sqrt(columns)
    best = auto(np.r_[points, far])
    assert np.flatnonzero(best.outliers).tolist() == [2 * size, 2 * size + 1, 2 * size + 2]
    assert_finds(np.r_[known, 0, 0, 1], best.labels, at_least=1)


@pytest.mark.parametrize(
    "record",
    [
        lambda z: z[:, :1].round(),
        lambda z: z[:, :2].round(),
        lambda z: (0.4 * z[:, :1]).round(),
        lambda z: (2 * z[:, :1] + 0.3 * z[:, 1:3]).round(),
        lambda z: z[:, :1].round() * [1, 1.8] + [0, 32],
        lambda z: np.log(np.exp(1.5 + 0.5 * z[:, :2]).round().clip(1)),
        lambda z: np.where(z[:, 1] > 0, 5 * (2 * z[:, 0]).round(), (10 * z[:, 0]).round()),
        lambda z: z > 0,
        lambda z: np.repeat(z[:100, :2], 10, axis=0),
    ],
    ids=["one", "two", "coarse", "correlated", "repeated column", "logged", "heaped", "flags", "repeated rows"],
)
def test_rounding_is_not_structure(record):
    assert not auto(record(np.random.default_rng(1).normal(size=(1000, 8)))).labels.any()


def test_rounding_hides_no_cluster_and_equal_rows_share_a_label():
    points, known = diagonal_blobs([200, 200], apart=6)
    labels = auto(points.round()).labels
    assert_finds(known, labels, at_least=0.9)
    assert len(np.unique(np.c_[points.round(), labels], axis=0)) == len(np.unique(points.round(), axis=0))


def test_constant_columns_and_far_outliers_do_no_harm():
    points, known = diagonal_blobs([80, 80])
    assert np.array_equal(auto(np.c_[points, np.full(160, 3.0)]).labels, auto(points).labels)
    assert_finds(known, auto(np.r_[points, [[1e9, 1e9], [-1e200, 0]]]).labels[:160])


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize(("size", "digits"), [(100, 12), (100, 1), (100, 0), (700, 2)])
def test_units_and_row_order_do_not_matter(size, digits):
    points = diagonal_blobs([size] * 3, apart=4.5)[0].round(digits)

    def cuts(points):
        best = auto(points)
        return np.c_[best.labels, best.cut(6).labels]

    labels = cuts(points)
    assert labels[:, 0].any()
    order = np.random.default_rng(0).permutation(len(points))
    assert np.array_equal(cuts(points[order]), labels[order])
    for moved in (points * 1e-30, points * 3.7 + [1e6, -50]):
        assert np.array_equal(cuts(moved), labels)


def test_weights_are_frequencies():
    points, known = diagonal_blobs([100, 100])
    counts = np.random.default_rng(0).integers(0, 5, 200)
    weighted, repeated = auto(points, weights=counts), auto(np.repeat(points, counts, axis=0))
    assert np.array_equal(np.repeat(weighted.labels, counts), repeated.labels)
    assert np.array_equal(weighted.run.sizes, repeated.run.sizes)
    assert_finds(known, weighted.labels)
    assert not auto(points, weights=known).labels.any()
    assert not auto(points, weights=np.arange(200) == 7).labels.any()


@pytest.mark.parametrize("unit", [1e-3, 1, 1e4])
def test_survey_weights_make_no_clusters_of_their_own(unit):
    points, known = diagonal_blobs([150, 150])
    assert_finds(known, auto(points, weights=unit * np.random.default_rng(0).uniform(1, 20, 300)).labels)


def test_a_few_repeated_rows_cost_no_evidence():
    points, known = diagonal_blobs([100, 100])
    run = auto(np.r_[points, points[[0, 0, 0, 1]]]).run
    assert run.approximation is None
    assert_finds(known, run.labels[:200])


def test_a_histogram_is_read_from_its_weights():
    centres = np.arange(-5.75, 6, 0.5)
    heights = np.round(40 * np.exp(-((np.abs(centres) - 3) ** 2) / 2))
    assert_finds(centres > 0, auto(centres, weights=heights).labels, at_least=0.8)


def test_the_run_hops_between_rows_then_joins():
    points, _ = datasets.make_moons(300, noise=0.06, random_state=0)
    result = auto(points)
    run, last = result.run, result.run.n_steps
    assert [run.window(step).statistic for step in range(last)] == ["hop"] * (last - 1) + ["join"]
    assert run.window(0).k == result.k
    assert run.converged
    assert run.approximation is None
    assert np.array_equal(run.positions(0), points)
    assert np.array_equal(run.positions(last), run.modes[result.labels])
    for step in range(1, last + 1):
        assert set(map(tuple, run.positions(step))) <= set(map(tuple, points))
        assert len(set(zip(run.groups(step - 1), run.groups(step), strict=True))) == len(set(run.groups(step - 1)))
    n_peaks = len(set(run.groups(last - 1)))
    assert n_peaks > 2


@pytest.mark.usefixtures("small_sample")
@pytest.mark.parametrize("columns", [2, 10])
def test_a_small_cluster_survives_sampling(columns):
    points, known = diagonal_blobs([15_000, 15_000, 20], columns, apart=14)
    run = auto(points).run
    assert run.sizes.tolist() == [15_000, 15_000, 20]
    assert_finds(known, run.labels, at_least=1)
    assert "sample" in run.approximation


@pytest.mark.usefixtures("small_sample")
def test_the_tails_of_a_large_cluster_are_no_small_ones():
    assert not auto(np.random.default_rng(0).standard_t(4, (30_000, 2))).labels.any()


@pytest.mark.usefixtures("small_sample")
def test_progress_rises_and_can_stop_the_work():
    points, told = diagonal_blobs([1000, 1000])[0], []
    auto(points, progress=told.append)
    assert (told[0], told[-1]) == (0, 1)
    assert np.diff(told).min() > -1e-12

    def stop(fraction):
        if fraction > 0.3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        auto(points, progress=stop)


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="Row 1"):
        auto([1, np.nan, 3])
    with pytest.raises(ValueError, match="one weight for each"):
        auto([1, 2, 3], weights=[1, 2])
