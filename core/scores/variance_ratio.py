"""The Calinski-Harabasz index (CH), or variance ratio criterion."""

from numpy.typing import ArrayLike

from ..checks import as_labels, as_points, as_weights
from ..numerics import Scatter, count_observations, near_one


def calinski_harabasz(points: ArrayLike, labels: ArrayLike, *, weights: ArrayLike | None = None) -> float:
    """Variance between clusters over variance within them: infinite when each cluster is one repeated point."""
    data = as_points(points)
    masses = as_weights(weights, len(data))
    scatter = Scatter(near_one(data), masses).merged(as_labels(labels, len(data)))
    return scatter.calinski_harabasz(count_observations(masses))
