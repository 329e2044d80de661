"""A run is history as data: every point's path, the clusters, and why it stopped. `history.assemble` builds one."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..checks import as_points, column_names
from ..progress import Progress, ignore_progress, part_of
from ..types import Bools, Floats, Ints
from .basins import Climb, Density
from .prediction import LabelledRows, Membership
from .state import WeightedPlaces, Window

Stop = Literal["converged", "collapsed", "limit", "cycle", "requested"]
_FARTHEST = 1e150
"""Squared distances overflow not far above this."""


@dataclass(frozen=True)
class Frame(WeightedPlaces):
    """One stored step."""

    step: int
    maps: tuple[Ints, ...]
    """Applied in turn, they take a row to its place. Frames share the long ones."""
    groups: Ints | None = None
    """The group of each place; None when each is its own."""
    frozen: Bools | None = None
    absorbed: Bools | None = None
    """The frozen places that a sink holds."""

    def arrays(self) -> list[NDArray[Any] | None]:
        return [self.stored, self.entries, self.masses, self.groups, self.frozen, self.absorbed, *self.maps]

    def rows(self) -> Ints:
        """One row at each place."""
        rows = np.zeros(len(self.masses), dtype=np.intp)
        rows[self.place_of()] = np.arange(len(self.maps[0]))
        return rows

    def place_of(self, rows: ArrayLike | None = None) -> Ints:
        if rows is not None:
            index = self.maps[0][np.asarray(rows, dtype=np.intp)]
            for onward in self.maps[1:]:
                index = onward[index]
            return index
        index = np.arange(len(self.masses))
        for earlier in reversed(self.maps):
            index = index[earlier]
        return index


@dataclass(frozen=True, repr=False)
class Run:
    """The clusters that a method found, and every point's path to them.

    Attributes
    ----------
    points : ndarray of shape (n, d)
        The input.
    weights : ndarray of shape (n,) or None
        Its weights.
    labels : ndarray of shape (n,)
        Each row's cluster, numbered from 0 by falling size, then by the position of the mode.
    modes : ndarray of shape (g, d)
        Where each cluster's paths end.
    sizes : ndarray of shape (g,)
        Each cluster's total weight.
    stop : str
        Why it stopped. Blurring's first phase ends as "collapsed", and a given number of steps as "requested".
        Otherwise it is "converged", or not converged: at the "limit" of steps, or in a "cycle".
    converged : bool
        Whether the points had settled, or the first phase had ended, by the last step.
    answer_step : int
        The step that `labels` and `modes` describe.
    collapse_step : int or None
        Where blurring's first phase ended. Later steps merge clusters that are distinct.
    approximation : str or None
        None if the run is exact, and otherwise a sentence on how it is not.
    frames, windows : tuple
        The stored steps. Read them through `positions`, `groups` and `window`.
    rule : callable or None
        From points to their labels, for a method that has its own way to `predict`, as k-means has.
    columns : tuple of str or None
        The names of the input's columns, if it was a DataFrame.
    climb : callable or None
        The engine's way to move many new rows at once, which `predict` uses.

    Examples
    --------
    >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat")
    >>> run.positions(1).round(6).ravel().tolist()
    [1.0, 1.0, 1.0, 11.0, 11.0, 11.0]
    """

    points: Floats
    weights: Floats | None
    labels: Ints
    modes: Floats
    sizes: Floats
    stop: Stop
    converged: bool
    answer_step: int
    collapse_step: int | None
    approximation: str | None
    frames: tuple[Frame, ...]
    windows: tuple[Window, ...]
    rule: Callable[[Floats], Ints] | None = None
    columns: tuple[str, ...] | None = None
    climb: Climb | None = None

    def __repr__(self) -> str:
        return f"Run({len(self.points)} rows, {len(self.modes)} clusters, {self.n_steps} steps, {self.stop})"

    @property
    def n_steps(self) -> int:
        return self.frames[-1].step

    @property
    def nbytes(self) -> int:
        return distinct_bytes(self._arrays())

    def predict(self, points: ArrayLike, *, progress: Progress = ignore_progress) -> Ints:
        """The cluster of each new row. The clusters stay as they are, and the run's own rows keep their labels.

        After a kernel has converged on up to 2,000 fixed rows, or a smooth one on more in up to three columns, a new
        row climbs their density. Otherwise its 10 nearest rows vote, each by the inverse square of its distance.

        Parameters
        ----------
        points : array_like of shape (m, d)
            In the units of the run's input. A DataFrame's columns are matched by name, if the run's had names.
        progress : callable, optional
            Called with the fraction done. Raise from it to stop.

        Returns
        -------
        ndarray of shape (m,)
            Always one of the run's clusters, however far a row lies. `membership` tells which are far.

        Examples
        --------
        >>> core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=1.5).predict([3, 9.5]).tolist()
        [0, 1]
        """
        new = self._as_new_rows(points)
        return self.rule(new) if self.rule else self._labelled_rows.predict(new, progress)

    def membership(self, points: ArrayLike | None = None, *, progress: Progress = ignore_progress) -> Membership:
        """Each row's cluster, how sure that is, and whether the row is far from the others.

        Parameters
        ----------
        points : array_like of shape (m, d), optional
            New rows, which `predict` labels. By default, the run's own.
        progress : callable, optional
            Called with the fraction done. Raise from it to stop.

        Returns
        -------
        Membership
            With a value for each row.

        Examples
        --------
        >>> core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=1.5).membership().confidence.tolist()
        [1.0, 1.0, 1.0, 1.0, 1.0, 1.0]
        """
        if points is None:
            return self._labelled_rows.own_membership(progress)
        new = self._as_new_rows(points)
        labels = self.predict(new, progress=part_of(progress, 0, 0.4))
        return self._labelled_rows.membership(new, labels, part_of(progress, 0.4, 1))

    def _as_new_rows(self, points: ArrayLike) -> Floats:
        new, n_columns, names = as_points(points), self.points.shape[1], column_names(points)
        if names and self.columns and names != self.columns:
            if sorted(names) != sorted(set(self.columns)):
                raise ValueError(f"The run's columns are {list(self.columns)}, but the new rows have {list(names)}.")
            new = new.take([names.index(name) for name in self.columns], axis=1)
        if new.shape[1] != n_columns:
            raise ValueError(f"The run's rows have {n_columns} columns, but the new rows have {new.shape[1]}.")
        return new.clip(-_FARTHEST, _FARTHEST)

    @cached_property
    def _labelled_rows(self) -> LabelledRows:
        window = self.windows[-1]
        has_basins = window.kernel and self.converged and not window.blurring and self.frames[-1].absorbed is None
        end = self.frames[-1]
        density = Density(window, self.modes, end.places, self.labels[end.rows()], self.climb) if has_basins else None
        return LabelledRows(self.points, self.weights, self.labels, density)

    def positions(self, step: int, rows: ArrayLike | None = None) -> Floats:
        """Where the rows are after some steps.

        Parameters
        ----------
        step : int
            From 0, which is the input, to `n_steps`.
        rows : array_like of int, optional
            By default, all of them.

        Returns
        -------
        ndarray of shape (rows, d)
            In the units of the input.

        Examples
        --------
        >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat")
        >>> run.positions(1, [0, 5]).round(6).tolist()
        [[1.0], [11.0]]
        """
        index = self._frame_index(step)
        if step == 0:
            return self.points.copy() if rows is None else self.points[np.asarray(rows, dtype=np.intp)]
        frame = self.frames[index]
        here = frame.places.take(frame.place_of(rows), axis=0)
        if frame.step == step:
            return here
        later = self.frames[index + 1].step
        return here + (self.positions(later, rows) - here) * ((step - frame.step) / (later - frame.step))

    def groups(self, step: int, rows: ArrayLike | None = None) -> Ints:
        """Which rows' paths have met by a step. Groups only ever merge, except those of k-means or a mixture.

        Parameters
        ----------
        step : int
            From 0, which is the input, to `n_steps`.
        rows : array_like of int, optional
            By default, all of them.

        Returns
        -------
        ndarray of int
            Codes that are equal within a group.

        Examples
        --------
        >>> run = core.mean_shift([0, 1, 2, 10, 11, 12], bandwidth=3, kernel="flat")
        >>> len(set(run.groups(0))), len(set(run.groups(1)))
        (6, 2)
        """
        frame = self.frame(step)
        places = frame.place_of(rows)
        return places if frame.groups is None else frame.groups[places]

    def frozen(self, step: int, rows: ArrayLike | None = None) -> Bools:
        """Which rows a sink or crystallisation has stopped."""
        frame = self.frame(step)
        places = frame.place_of(rows)
        return np.zeros(places.shape, dtype=bool) if frame.frozen is None else frame.frozen[places]

    def window(self, step: int) -> Window:
        """What moves `step` to the next; at the end, the last window."""
        self._frame_index(step)
        return self.windows[min(step, len(self.windows) - 1)]

    def frame(self, step: int) -> Frame:
        """The last stored step up to `step`: that step itself, unless the history outgrew its budget."""
        return self.frames[self._frame_index(step)]

    def _frame_index(self, step: int) -> int:
        if not isinstance(step, int | np.integer) or not 0 <= step <= self.n_steps:
            raise ValueError(f"This run has the steps 0 to {self.n_steps}, so there is no step {step}.")
        return bisect_right(self.frames, step, key=lambda frame: frame.step) - 1

    def _arrays(self) -> list[NDArray[Any] | None]:
        own = [self.points, self.weights, self.labels, self.modes, self.sizes]
        stored = [array for frame in self.frames for array in frame.arrays()]
        return [*own, *stored]


def distinct_bytes(arrays: Iterable[NDArray[Any] | None]) -> int:
    return sum({id(array): array.nbytes for array in arrays if array is not None}.values())
