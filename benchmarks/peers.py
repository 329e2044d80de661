"""The library beside its peers, on separated blobs"""

import shutil
import subprocess
from functools import partial

import mlpack
import numpy as np
from sklearn.cluster import MeanShift
from sklearn.metrics import silhouette_score

from benchmarks.common import blobs, header, row, seconds, two_digits
from meanshift_lab import core, data
from meanshift_lab.core.scores.silhouette_exact import silhouettes
from meanshift_lab.core.types import Floats, Ints

RADII = {2: 2.0, 3: 2.5, 10: 4.5}
PEERS = {
    "scikit-learn, defaults": lambda points, radius: MeanShift(bandwidth=radius).fit_predict(points),
    "scikit-learn, bin seeding": lambda points, radius: MeanShift(bandwidth=radius, bin_seeding=True).fit_predict(
        points
    ),
    "mlpack": lambda points, radius: mlpack.mean_shift(points, radius=radius, labels_only=True)["output"].ravel(),
}
R_CLUES = """library(clues); points <- as.matrix(read.csv(file("stdin")))
cat(system.time(clues(points, quiet = TRUE))[["elapsed"]])"""


def flat(points: Floats, radius: float) -> Ints:
    return core.mean_shift(points, bandwidth=radius, kernel="flat").labels


def compare(n_rows: int, n_columns: int, peer: str) -> None:
    points, radius, answers = blobs(n_rows, n_columns), RADII[n_columns], []
    ours = seconds(partial(flat, points, radius), 9)
    theirs = seconds(lambda: answers.append(PEERS[peer](points, radius)), 9)
    agreement = core.adjusted_rand(flat(points, radius), answers[-1])
    row(f"{n_rows:,} × {n_columns}", peer, ours, theirs, f"{two_digits(theirs / ours)}×", f"{agreement:.2f}")


def compare_clues() -> None:
    frame = data.load_sample("broken_ring").frame[["x", "y"]]
    ours, rscript = seconds(partial(core.clues, frame.to_numpy()), 9), shutil.which("Rscript")
    command = [str(rscript), "-e", R_CLUES.replace("\n", "; ")]
    done = rscript and subprocess.run(command, input=frame.to_csv(index=False), capture_output=True, text=True)
    if done and done.returncode == 0:
        theirs = float(done.stdout.split()[-1])
        row("CLUES, Broken Ring", "R clues", ours, theirs, f"{two_digits(theirs / ours)}×", "")
    else:
        row("CLUES, Broken Ring", "R clues: no Rscript with it on PATH", ours, "", "", "")


def compare_silhouettes() -> None:
    points = blobs(5000, 2)
    run = core.mean_shift(points, bandwidth=0.5, steps=30)
    partitions = [run.groups(step) for step in range(1, 31)]
    ours, values = seconds(partial(silhouettes, points, partitions)), []
    theirs = seconds(lambda: values.extend(silhouette_score(points, labels) for labels in partitions), 1)
    gap = np.abs(silhouettes(points, partitions) - values).max()
    row(
        "Silhouette, 30 steps of 5,000 rows",
        "scikit-learn, 30 calls",
        ours,
        theirs,
        f"{two_digits(theirs / ours)}×",
        f"within {gap:.0e}",
    )


def main() -> None:
    header("work", "peer", "ours, s", "theirs, s", "ratio", "agreement")
    compare(5000, 2, "scikit-learn, defaults")
    for shape in ((100_000, 2), (100_000, 3), (10_000, 10)):
        for peer in ("scikit-learn, bin seeding", "mlpack"):
            compare(*shape, peer)
    compare_clues()
    compare_silhouettes()
