"""What the estimators share."""

from __future__ import annotations

from abc import ABCMeta, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from meanshift_lab import core
from meanshift_lab.core.checks import as_weights
from meanshift_lab.core.types import Bools, Floats, Ints


@dataclass(frozen=True)
class Training:
    """What `fit` was given. A row of weight 0 takes no part, and is labelled as a new row is."""

    rows: Floats
    has_weight: Bools
    points: Floats
    """The rows that have weight."""
    weights: Floats | None
    names: Any
    dtype: np.dtype[Any]

    @property
    def named(self) -> ArrayLike:
        """The points with their column names, for the results to keep."""
        return self.points if self.names is None else pd.DataFrame(self.points, columns=self.names, copy=False)

    def for_every_row(self, of_points: NDArray[Any], of_new: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        values = np.empty(len(self.rows), of_points.dtype)
        values[self.has_weight] = of_points
        if len(self.points) < len(self.rows):
            values[~self.has_weight] = of_new(self.rows[~self.has_weight])
        return values


class Clusterer(ClusterMixin, BaseEstimator, metaclass=ABCMeta):
    def predict(self, X: ArrayLike) -> Ints:
        """The cluster of each row of `X`, by the rule that gave `labels_`."""
        return self._predict(self._new_points(X))

    def score(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> float:
        """The Silhouette of `predict(X)`, or −1 where it is not defined. `GridSearchCV` uses it by default."""
        points = self._new_points(X)
        return float(np.nan_to_num(core.silhouette(points, self._predict(points), weights=sample_weight), nan=-1))

    @abstractmethod
    def _predict(self, points: Floats) -> Ints: ...

    def _new_points(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return validate_data(self, X, reset=False, dtype=np.float64, order="C")

    def _training(self, X: ArrayLike, sample_weight: ArrayLike | None, **checks: Any) -> Training:
        """It holds copies, because the results keep them and the caller may go on to change its own."""
        given = validate_data(self, X, dtype=[np.float64, np.float32], order="C", copy=True, **checks)
        rows, names = given.astype(np.float64, copy=False), getattr(self, "feature_names_in_", None)
        if sample_weight is None:
            return Training(rows, np.ones(len(rows), dtype=bool), rows, None, names, given.dtype)
        if not np.any(np.asarray(sample_weight)):
            raise ValueError("Every sample weight is zero. At least one row needs a positive weight.")
        weights = as_weights(sample_weight, len(rows))
        return Training(rows, weights > 0, rows[weights > 0], weights[weights > 0], names, given.dtype)
