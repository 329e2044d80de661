import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from meanshift_lab.data import prepare, read_table, table_from_frame

N = 60


def draws(seed=0):
    return np.random.default_rng(seed)


def measured(**others):
    return pd.DataFrame({"a": draws(1).normal(size=N), "b": draws(2).normal(size=N), **others})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", np.arange(N)),
        ("restarts", np.arange(N) % 20 + 1),
        ("shuffled", draws().permutation(N) + 100),
        ("time", np.arange(N) / 10),
        ("CustomerID", draws().integers(10**6, size=N)),
        ("zip code", draws().integers(10**4, 10**5, size=N)),
        ("season", draws().integers(1990, 2020, size=N)),
        ("month", draws().integers(1, 13, size=N)),
        ("kind", draws().integers(3, size=N)),
        ("class", draws().integers(26, size=N)),
        ("flag", draws().integers(2, size=N)),
        ("same", np.full(N, 0.1)),
        ("nothing", np.full(N, np.nan)),
        ("sparse", np.where(np.arange(N) % 2, draws().normal(size=N), np.nan)),
    ],
)
def test_what_is_no_measurement_is_not_chosen(name, values):
    frame = measured(**{name: values})
    assert prepare(frame).columns == ("a", "b")
    assert table_from_frame(frame, "t").columns[2].reason


@pytest.mark.parametrize(
    "others",
    [
        {"age": draws().integers(18, 90, size=N)},
        {"number of visits": draws().poisson(12, size=N)},
        {"sorted income": np.sort(draws().integers(10**4, 10**6, size=N))},
        {"acid": draws().integers(100, size=N), "width": draws().integers(50, size=N)},
        {"one gap": np.append(draws().normal(size=N - 1), np.nan)},
        {f"q{i}": draws(i).integers(1, 6, size=N) for i in range(3)},
    ],
    ids=lambda others: next(iter(others)),
)
def test_measurements_are_chosen(others):
    assert prepare(measured(**others)).columns == ("a", "b", *others)


@pytest.mark.parametrize("values", [range(7), [4] * 5 + [9] * 5, [7] * 4])
def test_a_lone_column_is_clustered_whatever_it_looks_like(values):
    assert prepare(pd.DataFrame({"x": values})).points.ravel().tolist() == list(values)


def test_raw_penguins(shared):
    frame = read_table(shared / "tables" / "penguins_raw.csv")
    prepared = prepare(frame)
    assert [name.split()[0] for name in prepared.columns] == ["Culmen", "Culmen", "Flipper", "Body", "Delta", "Delta"]
    assert (prepared.scaling, len(prepared.rows)) == ("standard", 330)
    assert prepare(frame, prepared.columns[:4]).left_out == 2


def test_only_gaps_in_clustered_columns_cost_rows():
    frame = pd.DataFrame({"a": [1, np.nan, 3, np.inf, 5], "b": [np.nan, 1, 1, 1, 1]}, index=[9, 7, 5, 3, 1])
    prepared = prepare(frame, ["a"])
    assert (prepared.rows.tolist(), prepared.left_out) == ([0, 2, 4], 2)
    assert prepared.notes == ("2 rows left out for a gap or an infinity in “a”.",)


def test_only_very_different_units_are_standardised():
    frame = measured(same=0.1)
    assert prepare(frame, ["a", "b", "same"]).scaling == "none"
    frame["b"] *= 1000
    prepared = prepare(frame, ["a", "b", "same"])
    np.testing.assert_allclose(prepared.points, StandardScaler().fit_transform(frame), atol=1e-12)
    assert "standardised" in prepared.notes[0]


def test_robust_scaling_ignores_an_outlier_and_survives_ties():
    frame = pd.DataFrame({"a": np.append(draws().normal(5, 2, 9_999), 1e9), "tied": [0] * 9_990 + [1] * 10})
    prepared = prepare(frame, ["a", "tied"], scaling="robust")
    np.testing.assert_allclose(prepared.scale, [2, frame.tied.std(ddof=0)], rtol=0.03)


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("scaling", ["none", "standard", "robust"])
def test_the_transform_inverts_and_a_weight_is_copies(scaling, log):
    frame = measured(c=draws().lognormal(size=N), w=draws().integers(4, size=N))
    before = frame.copy()
    prepared = prepare(frame, scaling=scaling, log=log, weights="w")
    np.testing.assert_allclose(prepared.to_original(prepared.points), frame[["a", "b", "c"]])
    np.testing.assert_allclose(prepared.from_original(frame.iloc[3, :3]), prepared.points[3])
    copies = prepare(frame.loc[frame.index.repeat(frame.w)], ["a", "b", "c"], scaling=scaling, log=log)
    np.testing.assert_allclose(prepared.points.repeat(frame.w, axis=0), copies.points, atol=1e-12)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": []}, "at least one"),
        ({"columns": ["nope"]}, "no column “nope”"),
        ({"columns": ["text"]}, "does not hold numbers"),
        ({"columns": ["gaps"]}, "at least 2 complete rows"),
        ({"columns": ["huge"]}, "too large"),
        ({"columns": ["a"], "scaling": "loud"}, "no scaling"),
        ({"columns": ["a"], "weights": "b"}, "negative"),
        ({"columns": ["a"], "weights": "gaps"}, "missing"),
        ({"columns": ["a"], "weights": "zero"}, "Every weight"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(measured(text="t", gaps=np.nan, zero=0, huge=1e300), **options)


def test_every_column_of_an_array_is_prepared():
    values = np.column_stack([np.arange(N), draws().normal(size=N)])
    values[3, 1] = np.nan
    prepared = prepare(values, scaling="standard")
    assert (prepared.columns, prepared.left_out) == (("column 1", "column 2"), 1)
    np.testing.assert_allclose(prepared.points, StandardScaler().fit_transform(np.delete(values, 3, axis=0)))
    assert prepare(values.tolist(), weights="column 1").columns == ("column 2",)
    assert prepare([1, 2, 4]).points.shape == (3, 1)
    assert prepare(measured()["b"]).columns == ("b",)
    assert prepare(measured().to_records(index=False)).columns == ("a", "b")


@pytest.mark.parametrize("values", [[[1, 2], [3]], [["a", "b"], ["c", "d"]], np.ones((3, 3, 3)), 5, None, "table.csv"])
def test_what_is_no_table_is_refused(values):
    with pytest.raises(ValueError, match="Give a DataFrame"):
        prepare(values)
