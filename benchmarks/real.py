"""Real tables and pictures: agreement with plain mean shift, and speed beside mlpack and an earlier version"""

import os
import subprocess
import sys
from dataclasses import dataclass
from statistics import fmean, geometric_mean

import mlpack
import numpy as np
from sklearn.metrics import adjusted_rand_score

from benchmarks.common import EARLIER, header, row, seconds, two_digits
from benchmarks.real_tables import CACHE, DEVELOPMENT, HELD_OUT, LARGEST, SHARED, plain_labels, standardised
from meanshift_lab import core
from meanshift_lab.core.types import Floats

TIME_EARLIER = """import sys, time, numpy; from meanshift_lab import core
points = numpy.load(sys.argv[1]); core.mean_shift(points[:50]); start = time.perf_counter()
core.mean_shift(points, bandwidth=float(sys.argv[2])); print(time.perf_counter() - start)"""


@dataclass(frozen=True)
class Result:
    agreement: float
    ours: float
    theirs: float


def measure(points: Floats, kernel: str, bandwidth: float) -> Result:
    runs = []
    ours = seconds(lambda: runs.append(core.mean_shift(points, kernel=kernel, bandwidth=bandwidth).labels), 3, 0.4)
    if kernel == "flat":
        theirs = seconds(lambda: mlpack.mean_shift(points.copy(), radius=bandwidth, labels_only=True), 3, 0.4)
    else:
        theirs = time_earlier(points, bandwidth) if EARLIER else np.nan
    rows, labels = plain_labels(points, kernel, bandwidth)
    return Result(adjusted_rand_score(labels, runs[0][rows]), ours, theirs)


def time_earlier(points: Floats, bandwidth: float) -> float:
    CACHE.mkdir(exist_ok=True)
    np.save(path := CACHE / "points.npy", points)
    command = [sys.executable, "-c", TIME_EARLIER, str(path), str(bandwidth)]
    return float(subprocess.check_output(command, cwd=EARLIER, env=os.environ | {"PYTHONPATH": str(EARLIER)}))


def cells(pair: list[Result]) -> tuple[str, ...]:
    """The figures at the suggested bandwidth, and at half of it."""
    return (
        " / ".join(f"{result.agreement:.2f}" for result in pair),
        " / ".join(two_digits(result.ours) for result in pair),
        " / ".join(f"{two_digits(result.theirs / result.ours)}×" for result in pair if result.theirs > 0),
    )


def summarise(kernel: str, results: list[Result]) -> None:
    agreements = [result.agreement for result in results]
    text = f"- {kernel.capitalize()}: agreement {fmean(agreements):.2f} on average and {min(agreements):.2f} at worst"
    if ratios := [result.theirs / result.ours for result in results if result.theirs > 0]:
        text += (
            f"; speed {two_digits(geometric_mean(ratios))}× as a geometric mean, {two_digits(min(ratios))}× at worst"
        )
    if kernel == "gaussian" and (slow := [result.theirs / result.ours for result in results if result.theirs > 1]):
        text += f", and {two_digits(geometric_mean(slow))}× where the earlier version took over a second"
    print(f"{text}.")


def main() -> None:
    for title, tables in (
        ("Held out", HELD_OUT),
        ("In ../shared/large", SHARED),
        ("Others used in development", DEVELOPMENT),
        ("The largest", LARGEST),
    ):
        print(f"### {title}\n")
        header("table", "size", "Gaussian: agreement", "s", "beside earlier", "flat: agreement", "s", "beside mlpack")
        results: dict[str, list[Result]] = {"gaussian": [], "flat": []}
        for name in tables:
            try:
                points = standardised(name)
            except FileNotFoundError:
                row(name, "not in ../shared/large", *[""] * 6)
                continue
            for kernel, found in results.items():
                suggested = core.choose_bandwidth(points, kernel)
                found += [measure(points, kernel, suggested * share) for share in (1, 0.5)]
            size = f"{len(points):,} × {points.shape[1]}"
            row(name, size, *cells(results["gaussian"][-2:]), *cells(results["flat"][-2:]))
        print()
        for kernel, found in results.items():
            summarise(kernel, found)
        print()
