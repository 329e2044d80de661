"""The plane that shows most of the data's variance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..checks import as_points, as_weights
from ..types import Floats
from .moments import mean_and_scatter


@dataclass(frozen=True)
class Projection:
    """`(points - center) @ basis` are the two coordinates; `explained` is each one's share of the variance."""

    center: Floats
    basis: Floats
    explained: Floats


def principal_axes(points: ArrayLike, *, weights: ArrayLike | None = None) -> Projection:
    """The first two principal components. With one column, the second is zero."""
    data = as_points(points)
    center, scatter = mean_and_scatter(data, as_weights(weights, len(data)))
    variances, vectors = np.linalg.eigh(scatter)
    missing = max(0, 2 - len(variances))
    variances = np.pad(np.maximum(variances[::-1], 0), (0, missing))
    basis = np.pad(vectors[:, ::-1][:, :2], ((0, 0), (0, missing)))
    # An eigenvector's sign is arbitrary: fix it, so that the picture does not flip between similar data.
    basis *= np.sign(basis[np.abs(basis).argmax(axis=0), [0, 1]])
    explained = variances[:2] / variances.sum() if variances.any() else np.full(2, np.nan)
    return Projection(center, basis, explained)
