import numpy as np
import pandas as pd
import pytest

from meanshift_lab.data import prepare, read_table

N = 200


def draws(seed=0):
    return np.random.default_rng(seed)


def customers():
    return pd.DataFrame(
        {
            "age": draws(1).integers(18, 80, N),
            "income": draws(2).lognormal(10.7, 0.4, N).round(),
            "z": draws(3).random(N),
        }
    )


DAYS = pd.Timestamp("2022-01-01") + pd.to_timedelta(draws().integers(700, size=N), "D")
NOT_MEASUREMENTS = {
    "Kundennr": draws().choice(np.arange(10_000, 60_000), N, replace=False),
    "CUSTID": draws().choice(np.arange(100, 90_000), N, replace=False),
    "account": draws().integers(10**7, 10**8, N),
    "konto": draws().choice(np.arange(10_000, 100_000), N, replace=False),
    "dense": draws().choice(np.arange(1000, 1900), N, replace=False),
    "one repeat": np.append(draws().permutation(N - 1) + 500, 510),
    "packed day": DAYS.strftime("%Y%m%d").astype(int),
    "packed month": DAYS.strftime("%Y%m").astype(int),
    "epoch": 1_700_000_000 + draws().integers(10**6, size=N),
    "mobile": [f"+4917{number}" for number in draws().integers(10**7, 10**8, N)],
    "Time": np.sort(draws().exponential(50, N)).round(1),
    "HDR-T": draws().exponential(0.3, N).cumsum().round(2),
    "blocks": np.arange(N) // 30,
}
MEASUREMENTS = {
    "score": draws().integers(1, 11, N),
    "stars": draws().integers(1, 6, N),
    "salary": draws().integers(20_000, 100_000, N),
    "pressure": draws().normal(101_325, 900, N).round(),
    "population": draws().lognormal(16, 2, N).round(),
    "price": draws().integers(100, 999, N) * 1000,
    "time": draws().exponential(50, N),
    "sorted": np.sort(draws().normal(50, 9, N)),
}


@pytest.mark.parametrize("position", [0, 3])
@pytest.mark.parametrize("name", NOT_MEASUREMENTS | MEASUREMENTS)
def test_a_column_is_judged_by_its_pattern(name, position):
    frame = customers()
    frame.insert(position, name, (NOT_MEASUREMENTS | MEASUREMENTS)[name])
    chosen = prepare(read_table(frame.to_csv(index=False).encode())).columns
    assert set(chosen) == {"age", "income", "z"} | ({name} & set(MEASUREMENTS))


def test_many_short_scales_are_the_data():
    grades = pd.DataFrame(draws().integers(4, size=(N, 31))).add_prefix("x")
    frame = grades.assign(history=draws().integers(2, size=N), rare=draws().integers(3, size=N), age=customers().age)
    assert prepare(frame).columns == tuple(frame)


def test_codes_whose_order_means_nothing_are_classes():
    codes = draws().integers(7, size=N)
    frame = pd.DataFrame(draws(1).normal(size=(7, 4))[codes] * 3 + draws(2).normal(size=(N, 4))).add_prefix("x")
    assert "k" not in prepare(frame.assign(k=codes)).columns
    assert "k" in prepare(frame.assign(k=pd.qcut(frame.x0, 7, labels=False))).columns


def test_dermatology(shared):
    frame = read_table(pd.read_csv(shared / "real" / "dermatology.csv.gz").to_csv(index=False).encode())
    assert prepare(frame).columns == tuple(f"x{number}" for number in range(34))


def test_dummies_beside_several_measurements_are_left_out():
    dummies = pd.DataFrame(draws().integers(2, size=(N, 12))).add_prefix("is_")
    assert prepare(customers().join(dummies)).columns == ("age", "income", "z")


def test_a_short_table_may_be_sorted_by_its_first_measurement():
    frame = customers()[:12].assign(age=[18, 21, 22, 27, 30, 34, 41, 45, 52, 58, 66, 79])
    assert prepare(frame).columns == ("age", "income", "z")
