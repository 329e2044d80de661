"""A bandwidth chosen from the data."""

import numpy as np
from numpy.typing import ArrayLike

from .inputs import as_points, as_weights, sample_rows
from .kernels import kernel_named
from .swarm import gather


def choose_bandwidth(points: ArrayLike, kernel: str = "gaussian", weights: ArrayLike | None = None) -> float:
    """A share of the median distance between rows that shrinks as rows are added. It is never 0."""
    width = kernel_named(kernel).width
    data = as_points(points)
    masses = as_weights(weights, len(data))
    rows = sample_rows(len(data), 300)
    swarm = gather(data[rows], masses[rows])
    distances = np.linalg.norm(swarm.places[:, None] - swarm.places, axis=2)
    if not distances.any():
        return width
    columns = np.count_nonzero(np.ptp(data, axis=0))
    share = min(0.3, masses.sum() ** (-1 / (columns + 4)) / np.sqrt(2 * columns))
    return float(width * share * np.median(distances[distances > 0]))
