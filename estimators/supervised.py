"""Auto and CLUES, which choose the number of clusters."""

from __future__ import annotations

from typing import Self

from numpy.typing import ArrayLike

from meanshift_lab import core
from meanshift_lab.core.types import Floats, Ints
from meanshift_lab.estimators.base import Clusterer, Training


class _Supervised(Clusterer):
    def _keep(self, result: core.Auto | core.Clues, training: Training) -> Self:
        self.result_, self.run_, self.k_ = result, result.run, result.k
        self.cluster_centers_, self.n_clusters_ = result.modes, len(result.modes)
        self.labels_ = training.for_every_row(result.labels, self._predict)
        return self

    def _predict(self, points: Floats) -> Ints:
        return self.run_.predict(points)


class Auto(_Supervised):
    """`core.auto`: clusters with no parameter to choose. Put the columns on one scale first.

    Parameters
    ----------
    n_clusters : int, optional
        Where to cut its tree. By default Auto chooses, and may answer one.

    Attributes
    ----------
    labels_, cluster_centers_, n_clusters_
        The clusters, numbered by falling size, and their densest rows.
    outliers_ : ndarray of bool
        Which rows are far from every cluster. They have the nearest one's label.
    verdict_, reason_ : str
        "separated", "overlapping" or "single", and a sentence on why.
    k_ : int
        The number of neighbours that the points climbed with.
    result_, run_ : core.Auto and core.Run
        The whole result, with its tree, and every row's path.

    Examples
    --------
    >>> from meanshift_lab.estimators import Auto
    >>> Auto().fit(data.load_sample("blobs").frame[["x", "y"]]).n_clusters_
    4
    """

    def __init__(self, n_clusters: int | None = None) -> None:
        self.n_clusters = n_clusters

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`. The weights are frequencies, and `y` is ignored."""
        training = self._training(X, sample_weight)
        best = core.auto(training.named, weights=training.weights, n_clusters=self.n_clusters)
        self.verdict_, self.reason_ = best.verdict, best.reason
        self.outliers_ = training.for_every_row(best.outliers, lambda rows: best.run.membership(rows).is_far)
        return self._keep(best, training)


class Clues(_Supervised):
    """`core.clues`: shrink the points with ever more neighbours, and keep the partition that scores best.

    Parameters
    ----------
    index : {"silhouette", "ch"}
        The score that chooses.

    Attributes
    ----------
    labels_, cluster_centers_, n_clusters_
        The clusters, numbered by falling size, and where their paths end.
    k_, score_ : int and float
        The number of neighbours at the chosen rung, and its Silhouette or CH.
    result_, run_ : core.Clues and core.Run
        The whole result, with its rungs, and every row's path.

    Examples
    --------
    >>> from meanshift_lab.estimators import Clues
    >>> Clues().fit(data.load_sample("blobs").frame[["x", "y"]]).n_clusters_
    4
    """

    def __init__(self, *, index: str = "silhouette") -> None:
        self.index = index

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`. The weights are frequencies, and `y` is ignored."""
        training = self._training(X, sample_weight, ensure_min_samples=2)
        best = core.clues(training.named, index=self.index, weights=training.weights)
        self.score_ = best.score
        return self._keep(best, training)
