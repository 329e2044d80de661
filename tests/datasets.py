"""Seeded data that the tests share."""

import numpy as np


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
