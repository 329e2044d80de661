"""How often Auto finds the right clusters, beside its peers, and how long it takes."""

import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import datasets
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import scale

from benchmarks import corpus
from benchmarks.common import ROOT, header, row
from meanshift_lab.core import adjusted_rand, auto, clues
from meanshift_lab.core.types import Floats, Ints
from meanshift_lab.data import SAMPLES, load_sample, prepare

SHARED = ROOT.parent / "shared"
FIRST_SEED = 10_000
TIE = 0.01
"""A smaller difference in the adjusted Rand index is neither a win nor a loss."""

LabelledSet = tuple[str, Floats, ArrayLike]


def kmeans(points: Floats, n_clusters: int) -> Ints:
    return KMeans(n_clusters, n_init=10, random_state=0).fit_predict(points)


def kmeans_by_silhouette(points: Floats) -> Ints:
    candidates = (kmeans(points, k) for k in range(2, 21))
    return max(candidates, key=lambda labels: silhouette_score(points, labels, sample_size=3000, random_state=0))


METHODS: dict[str, Callable[[Floats, int], Ints]] = {
    "Auto": lambda points, _: auto(points).labels,
    "CLUES": lambda points, _: clues(points).labels,
    "k-means": lambda points, _: kmeans_by_silhouette(points),
    "HDBSCAN": lambda points, _: HDBSCAN(copy=True).fit_predict(points),
    "Auto, told": lambda points, classes: auto(points, n_clusters=classes).labels,
    "k-means, told": kmeans,
}


def teaching_tables() -> Iterator[LabelledSet]:
    for path in sorted((SHARED / "real").glob("*.csv.gz")):
        frame = pd.read_csv(path)
        prepared = prepare(frame.drop(columns="label"))
        yield path.name.split(".")[0], prepared.points, frame["label"].to_numpy()[prepared.rows]


def benchmark_suite() -> Iterator[LabelledSet]:
    for path in sorted((SHARED / "quality").glob("*.csv")):
        frame = pd.read_csv(path)
        points = frame.drop(columns="label").to_numpy(dtype=float)
        yield path.stem, scale(points) if path.stem == "wine" else points, frame["label"]


def print_agreement(title: str, sets: Iterable[LabelledSet]) -> None:
    header(title, *METHODS)
    indices = []
    for name, points, known in sets:
        indices.append([adjusted_rand(known, method(points, len(np.unique(known)))) for method in METHODS.values()])
        row(name, *(f"{index:.2f}" for index in indices[-1]))
    table = pd.DataFrame(indices, columns=list(METHODS))
    row(f"mean of {len(table)}", *(f"{index:.3f}" for index in table.mean()))
    print()
    for peer in ("CLUES", "k-means", "HDBSCAN"):
        lead = table["Auto"] - table[peer]
        record = f"ahead on {(lead > TIE).sum()}, behind on {(lead < -TIE).sum()}"
        print(f"Auto less {peer}: {lead.mean():+.3f}, standard error {lead.sem():.3f}; {record}")
    print()


def solves_broken_ring(seed: int) -> bool:
    sample, frame = SAMPLES["broken_ring"], load_sample("broken_ring", seed=seed).frame
    best = auto(frame[list(sample.columns)])
    return len(best.modes) == 5 and adjusted_rand(frame[sample.labels], best.labels) > 0.95


def print_rates() -> None:
    solved = sum(solves_broken_ring(FIRST_SEED + draw) for draw in range(100))
    print(f"Broken Ring: five clusters in {solved} of 100 draws", flush=True)
    random = np.random.default_rng(FIRST_SEED)
    for kind, length in (*product(("normal", "uniform"), (1, 8)), ("lognormal", 1), ("exponential", 1)):
        verdicts: Counter[str] = Counter()
        for n_columns, n_rows, _ in product((1, 2, 3, 10, 30), (30, 100, 300, 1000), range(10)):
            points = getattr(random, kind)(size=(n_rows, n_columns))
            points[:, 0] *= length
            verdicts[auto(points).verdict] += 1
        print(f"one {'round' if length == 1 else 'long'} {kind} cloud: {dict(verdicts)}", flush=True)


def print_times() -> None:
    for n_rows, n_columns in product((1000, 100_000, 1_000_000), (2, 30)):
        points = datasets.make_blobs(n_rows, n_columns, centers=5, random_state=0)[0]
        start = time.process_time()
        best = auto(points)
        grown = time.process_time()
        best.cut(8)
        print(f"{n_rows:,} x {n_columns}: {grown - start:.2f} s, another cut {time.process_time() - grown:.3f} s")


def main() -> None:
    warnings.filterwarnings("ignore", module="sklearn")
    for part in ("held out", "development"):
        print_agreement(part, corpus.tables(part))
    if SHARED.is_dir():
        print_agreement("teaching tables", teaching_tables())
        print_agreement("benchmark suite", benchmark_suite())
    else:
        print(f"Skipping the labelled sets that the project may not ship: {SHARED} is absent.")
    print_rates()
    print_times()
