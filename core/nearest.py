"""The nearest of a few thousand places, for each of many points."""

import numpy as np

from .inputs import Floats, Ints, Progress, ignore_progress


def nearest(points: Floats, places: Floats, *, progress: Progress = ignore_progress) -> Ints:
    """For each point, the index of the nearest place."""
    origin = np.median(places, axis=0)
    centred = places - origin
    half_norms = 0.5 * np.einsum("ij,ij->i", centred, centred)
    found = np.empty(len(points), dtype=np.intp)
    size = max(16, 100_000 // len(places))
    for start in range(0, len(points), size):
        progress(start / len(points))
        found[start : start + size] = ((points[start : start + size] - origin) @ centred.T - half_norms).argmax(axis=1)
    return found
