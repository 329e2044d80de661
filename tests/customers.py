"""A generated table of customers, in the shape of the usual first exercise in segmentation."""

import numpy as np
import pandas as pd

from meanshift_lab.components.model import Request, ServerState, Settings, Upload
from tests.datasets import blobs

INCOME, SPENDING = "Annual Income (k$)", "Spending Score (1-100)"
CENTRES = [[55, 50], [88, 82], [88, 17], [25, 80], [25, 20]]


def customers(sizes=(70, 45, 36, 27, 22), seed=0):
    """The frame, and each row's segment. Segment 1 is young and mostly female."""
    points, truth = blobs(sizes, CENTRES, 4.5, seed)
    random = np.random.default_rng(seed + 1)
    frame = pd.DataFrame(
        {
            "CustomerID": np.arange(len(truth)) + 1 + 1000 * seed,
            "Gender": np.where(random.random(len(truth)) < np.where(truth == 1, 0.95, 0.4), "Female", "Male"),
            "Age": np.where(truth == 1, random.integers(18, 32, len(truth)), random.integers(25, 70, len(truth))),
            INCOME: points[:, 0].round().astype(int),
            SPENDING: points[:, 1].round().astype(int),
        }
    )
    return frame, truth


def as_file(frame, **options):
    return frame.to_csv(index=False, **options).encode()


def opening(raw, new_rows=None, **query):
    """A request for a file's bytes, and perhaps for those of a file of new rows."""
    lab = ServerState(opened={"id": Upload("mall.csv", raw), "new": Upload("next.csv", new_rows)})
    return Request(lab, Settings.parse({"sample": "upload", "other": "new" if new_rows else ""} | query), "id")
