"""Seeded data that the tests share."""

import numpy as np
import pandas as pd

from meanshift_lab import data
from meanshift_lab.components.model.request import Request, ServerState, Upload
from meanshift_lab.components.model.settings import Settings


def blobs(sizes, centres, sigmas=1.0, seed=0):
    """Round normal clusters and their labels. `sizes` has one for each, or is a total that is dealt out in turn."""
    centres = np.asarray(centres, dtype=float)
    labels = np.repeat(np.arange(len(centres)), sizes) if np.ndim(sizes) else np.arange(sizes) % len(centres)
    noise = np.random.default_rng(seed).normal(size=(len(labels), centres.shape[1]))
    return centres[labels] + noise * np.broadcast_to(sigmas, len(centres))[labels, None], labels


def diagonal_blobs(sizes, columns=2, apart=8.0, seed=0):
    """Unit blobs along the diagonal, with neighbouring centres `apart`."""
    return blobs(sizes, np.outer(apart * np.arange(len(sizes)), np.ones(columns)) / np.sqrt(columns), seed=seed)


def sample_points(name, size=None, seed=None):
    """A shipped sample as the page prepares it."""
    sample = data.SAMPLES[name]
    return data.prepare(data.load_sample(name, size, seed).frame, sample.columns, scaling=sample.scaling).points


def asking(frame=None, **query):
    """A request to a new server, for a sample or for an uploaded `frame`."""
    if frame is None:
        return Request(ServerState(), Settings.parse(query))
    upload = Upload("mine.csv", pd.DataFrame(frame).to_csv(index=False).encode())
    return Request(ServerState(opened={"file": upload}), Settings.parse(query | {"sample": "upload"}), "file")


def three_blobs(n_rows, n_columns=2, gap=12.0, seed=0):
    """Unit blobs at the corners of a triangle (in one column, in a row), and their labels."""
    truth = np.arange(n_rows) % 3
    points = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    points[:, 0] += gap * truth / min(n_columns, 2)
    if n_columns > 1:
        points[:, 1] += gap * np.sqrt(0.75) * (truth == 1)
    return points, truth


def every_mode(bandwidth, k):
    """Each kernel and statistic, with fixed data and with blurring. `bandwidth` is the Gaussian's."""
    rules = [
        {"kernel": "gaussian", "bandwidth": bandwidth},
        {"kernel": "gaussian", "bandwidth": bandwidth, "radius": 2.5 * bandwidth},
        *({"kernel": kernel, "bandwidth": 2.5 * bandwidth} for kernel in ("flat", "epanechnikov", "biweight")),
        {"k": k, "statistic": "mean"},
        {"k": k, "statistic": "median"},
    ]
    return [{**rule, "blurring": blurring} for rule in rules for blurring in (False, True)]


def mode_name(options):
    return "-".join(str(value) for value in options.values())


def ridges(n_rows, n_columns, seed=0):
    """Uneven curved bands that touch, so that paths are long and meet late, as in real tables."""
    random = np.random.default_rng(seed)
    along, band = random.beta(2, 3, n_rows) * 5, random.integers(3, size=n_rows)
    phases = random.uniform(0, 6, (3, n_columns))
    return 2 * np.sin(along[:, None] * 0.7 + phases[band]) + 0.35 * random.normal(size=(n_rows, n_columns))
