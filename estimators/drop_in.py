"""The stand-in for `sklearn.cluster.MeanShift`."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from meanshift_lab import core
from meanshift_lab.core import seeding
from meanshift_lab.core.checks import as_length, as_weights, as_whole
from meanshift_lab.core.kde import kernel_named
from meanshift_lab.core.numerics import nearest
from meanshift_lab.core.types import Floats, Ints
from meanshift_lab.estimators.base import Clusterer

MAX_ITER = 300


@dataclass
class _Paths:
    """A run that waits until it is needed, since moving every row costs far more than moving a few seeds."""

    points: ArrayLike
    options: dict[str, Any]
    most_steps: int | None

    @cached_property
    def run(self) -> core.Run:
        run = core.mean_shift(self.points, **self.options)
        is_too_long = self.most_steps is not None and run.n_steps > self.most_steps
        return core.mean_shift(self.points, steps=self.most_steps, **self.options) if is_too_long else run


class MeanShift(Clusterer):
    """Mean shift, with the parameters, defaults and answers of `sklearn.cluster.MeanShift`.

    Seeds find the centres, by scikit-learn's rule, for the flat kernel on fixed data and whenever `seeds` or
    `bin_seeding` is given. Otherwise the centres are the modes of `run_`.

    Parameters
    ----------
    bandwidth : float, optional
        The radius of the kernel, or the standard deviation of the Gaussian. By default `estimate_bandwidth` gives it
        for the flat kernel, and `core.choose_bandwidth` for the others.
    seeds : array_like of shape (n_seeds, d), optional
        Where the windows start. By default, at every row.
    bin_seeding : bool
        Start from the nodes of a grid, one bandwidth apart, that have rows. Ignored if there are `seeds`.
    min_bin_freq : int
        How many rows such a node needs.
    cluster_all : bool
        If False, a row that is outside its centre's window gets the label −1 in `labels_`.
    n_jobs : int, optional
        Ignored.
    max_iter : int
        The most steps after the first. Left at its default it limits only seeds, and `run_` goes on until it converges.
    kernel : {"flat", "gaussian", "epanechnikov", "biweight"}
        The weight of the rows in a window.
    k : int, optional
        Use the K nearest neighbours in place of a kernel.
    statistic : {"mean", "median"}
        The centre of the K neighbours.
    blurring : bool
        Whether the moved points attract, in place of the original data.
    assign_labels : {"nearest", "path"}
        Give a row the centre that is nearest to the row, or to the mode at which its own path ends.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (g, d)
        From seeds they are in order of falling density, and from a run of falling size.
    labels_ : ndarray of shape (n,)
        Each row's centre.
    n_iter_ : int
        The steps of the slowest seed after its first, or the steps of the run.
    bandwidth_ : float or None
        The bandwidth that was used.
    run_ : core.Run
        What `core.mean_shift` gives with the same window: every row's path, and the clusters by path. It is computed
        when it is first needed.

    Examples
    --------
    >>> from meanshift_lab.estimators import MeanShift
    >>> model = MeanShift(bandwidth=2).fit([[0], [1], [2], [10], [11]])
    >>> model.labels_.tolist(), model.cluster_centers_.tolist(), model.run_.converged
    ([0, 0, 0, 1, 1], [[1.0], [10.5]], True)
    """

    def __init__(
        self,
        *,
        bandwidth: float | None = None,
        seeds: ArrayLike | None = None,
        bin_seeding: bool = False,
        min_bin_freq: int = 1,
        cluster_all: bool = True,
        n_jobs: int | None = None,
        max_iter: int = MAX_ITER,
        kernel: str = "flat",
        k: int | None = None,
        statistic: str = "mean",
        blurring: bool = False,
        assign_labels: str = "nearest",
    ) -> None:
        self.bandwidth = bandwidth
        self.seeds = seeds
        self.bin_seeding = bin_seeding
        self.min_bin_freq = min_bin_freq
        self.cluster_all = cluster_all
        self.n_jobs = n_jobs
        self.max_iter = max_iter
        self.kernel = kernel
        self.k = k
        self.statistic = statistic
        self.blurring = blurring
        self.assign_labels = assign_labels

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`. The weights are frequencies, and `y` is ignored."""
        self._check_parameters()
        training = self._training(X, sample_weight)
        points, masses = training.points, as_weights(training.weights, len(training.points))
        self.bandwidth_ = self._chosen_bandwidth(points, masses)
        window = {name: getattr(self, name) for name in ("kernel", "k", "statistic", "blurring")}
        options = {"bandwidth": self.bandwidth_, "weights": training.weights, **window}
        self._paths = _Paths(training.named, options, None if self.max_iter == MAX_ITER else self.max_iter + 1)

        if self._uses_seeds:
            found = seeding.find_centres(points, masses, self._seeds(points, masses), self._window, self.max_iter)
            centres, self.n_iter_ = found.centres, found.n_iter
        else:
            centres, self.n_iter_ = self.run_.modes, self.run_.n_steps
        self.cluster_centers_ = centres.astype(training.dtype)
        if self.assign_labels == "path":
            self.labels_ = training.for_every_row(self._centre_of(self.run_.labels), self._predict)
        else:
            self.labels_ = self._predict(training.rows)
        if not self.cluster_all:
            self.labels_[seeding.is_orphan(training.rows, centres[self.labels_], self._window)] = -1
        return self

    if TYPE_CHECKING:
        run_: core.Run
    else:
        # A property would be computed by `dir`, because scikit-learn's tries every attribute.
        def __getattr__(self, name: str) -> Any:
            if name == "run_" and "_paths" in vars(self):
                return self._paths.run
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _predict(self, points: Floats) -> Ints:
        if self.assign_labels == "path":
            return self._centre_of(self.run_.predict(points))
        return nearest(points, self.cluster_centers_.astype(np.float64))

    def _centre_of(self, clusters_of_run: Ints) -> Ints:
        if not self._uses_seeds:
            return clusters_of_run
        return nearest(self.run_.modes, self.cluster_centers_.astype(np.float64))[clusters_of_run]

    @property
    def _uses_seeds(self) -> bool:
        return self._asks_for_seeds or (self.kernel == "flat" and self._is_fixed_kernel)

    @property
    def _asks_for_seeds(self) -> bool:
        return self.seeds is not None or self.bin_seeding

    @property
    def _is_fixed_kernel(self) -> bool:
        return self.k is None and self.statistic == "mean" and not self.blurring

    @property
    def _window(self) -> core.Window:
        return core.Window(self.kernel, self.bandwidth_ and float(self.bandwidth_))

    def _check_parameters(self) -> None:
        kernel_named(self.kernel)
        as_whole("min_bin_freq", self.min_bin_freq, 1, sys.maxsize)
        as_whole("max_iter", self.max_iter, 0, sys.maxsize)
        for name in ("bin_seeding", "cluster_all", "blurring"):
            if getattr(self, name) not in (True, False):
                raise ValueError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        if self.assign_labels not in ("nearest", "path"):
            raise ValueError(f"assign_labels must be 'nearest' or 'path', not {self.assign_labels!r}.")
        if self._asks_for_seeds and not self._is_fixed_kernel:
            raise ValueError("Seeds need a kernel's mean on fixed data. Leave out seeds and bin_seeding.")
        if self.k is not None and not self.cluster_all:
            raise ValueError("cluster_all=False needs a bandwidth, to say which rows are too far. Leave out k.")

    def _chosen_bandwidth(self, points: Floats, masses: Floats) -> float | None:
        if self.bandwidth is not None:
            as_length("The bandwidth", self.bandwidth)
        is_open = self.bandwidth is None and self.k is None
        return seeding.default_bandwidth(points, masses, self.kernel) if is_open else self.bandwidth

    def _seeds(self, points: Floats, masses: Floats) -> Floats:
        if self.seeds is None:
            return seeding.seeds_of(points, masses, self.bandwidth_ if self.bin_seeding else None, self.min_bin_freq)
        seeds = check_array(self.seeds, dtype=np.float64, input_name="seeds")
        if seeds.shape[1] != points.shape[1]:
            raise ValueError(f"The seeds have {seeds.shape[1]} columns, but X has {points.shape[1]}.")
        return seeds
