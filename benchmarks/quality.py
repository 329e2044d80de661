"""How often Auto finds the right clusters, beside its peers, and how long it takes."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import datasets
from sklearn.cluster import HDBSCAN, MeanShift
from sklearn.preprocessing import scale

from meanshift_lab.core import adjusted_rand, auto, clues
from meanshift_lab.core.types import Floats, Ints
from meanshift_lab.data import SAMPLES, load_sample

LABELLED_SETS = Path(__file__).resolve().parents[2] / "shared" / "quality"
METHODS: dict[str, Callable[[Floats], Ints]] = {
    "Auto": lambda points: auto(points).labels,
    # Bin seeding is only for speed, and in many columns it finds no seed.
    "MeanShift": lambda points: MeanShift(bin_seeding=len(points) > 500 and points.shape[1] <= 3).fit_predict(points),
    "HDBSCAN": lambda points: HDBSCAN(copy=True).fit_predict(points),
    "CLUES": lambda points: clues(points).labels,
}
SINGLE_CLUSTERS: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "normal": lambda random, n: random.normal(size=(n, 2)),
    "uniform square": lambda random, n: random.random((n, 2)),
    "normal, rounded to whole numbers": lambda random, n: random.normal(size=(n, 2)).round(),
    "uniform, one column": lambda random, n: random.random((n, 1)),
}
FIRST_SEED = 10_000

LabelledSet = tuple[str, Floats, ArrayLike]


def benchmark_suite() -> Iterator[LabelledSet]:
    for path in sorted(LABELLED_SETS.glob("*.csv")):
        frame = pd.read_csv(path)
        points = frame.drop(columns="label").to_numpy(dtype=float)
        yield path.stem, scale(points) if path.stem == "wine" else points, frame["label"]


def bundled_sets() -> Iterator[LabelledSet]:
    yield "digits", *datasets.load_digits(return_X_y=True)
    points, known = datasets.load_breast_cancer(return_X_y=True)
    yield "breast cancer", scale(points), known


def print_agreement(sets: Iterable[LabelledSet]) -> None:
    print(f"{'adjusted Rand index':20}", *(f"{name:>10}" for name in METHODS))
    table = []
    for name, points, known in sets:
        table.append([adjusted_rand(known, method(points)) for method in METHODS.values()])
        print(f"{name:20}", *(f"{index:10.2f}" for index in table[-1]), flush=True)
    print(f"{'mean':20}", *(f"{index:10.2f}" for index in np.mean(table, axis=0)), end="\n\n")


def solves_broken_ring(method: Callable[[Floats], Ints], seed: int) -> bool:
    sample, frame = SAMPLES["broken_ring"], load_sample("broken_ring", seed=seed).frame
    labels = method(frame[list(sample.columns)].to_numpy(dtype=float))
    return len(np.unique(labels)) == 5 and adjusted_rand(frame[sample.labels], labels) > 0.95


def print_rates() -> None:
    for name in ("Auto", "CLUES"):
        solved = sum(solves_broken_ring(METHODS[name], FIRST_SEED + draw) for draw in range(100))
        print(f"Broken Ring: {name} finds the five clusters in {solved} of 100 draws", flush=True)
    for name, generate in SINGLE_CLUSTERS.items():
        for n_rows, n_draws in ((500, 100), (5000, 30)):
            samples = (generate(np.random.default_rng(FIRST_SEED + draw), n_rows) for draw in range(n_draws))
            single = sum(len(auto(points).run.modes) == 1 for points in samples)
            print(f"{name}, {n_rows:,} rows: one cluster in {single} of {n_draws} draws", flush=True)


def print_times() -> None:
    for n_rows, n_columns in ((1000, 2), (1000, 30), (100_000, 2), (100_000, 30), (1_000_000, 2), (1_000_000, 30)):
        points = datasets.make_blobs(n_rows, n_columns, centers=5, random_state=0)[0]
        start = time.process_time()
        auto(points)
        print(f"{n_rows:,} x {n_columns}: {time.process_time() - start:.2f} s of processor time", flush=True)


def main() -> None:
    warnings.filterwarnings("ignore", module="sklearn")
    if LABELLED_SETS.is_dir():
        print_agreement(benchmark_suite())
    else:
        print(f"Skipping the labelled sets, which the project may not ship: {LABELLED_SETS} is absent.")
    print_agreement(bundled_sets())
    print_rates()
    print_times()
