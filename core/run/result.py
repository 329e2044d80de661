"""A run is history as data: every point's path, the clusters, and why it stopped. `history.assemble` builds one."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..types import Bools, Floats, Ints
from .state import Window

Stop = Literal["converged", "collapsed", "limit", "cycle", "requested"]


@dataclass(frozen=True)
class Frame:
    """One stored step."""

    step: int
    places: Floats
    masses: Floats
    maps: tuple[Ints, ...]
    """Applied in turn, they take a row to its place. Frames share the long ones."""
    groups: Ints | None = None
    """The group of each place; None when each is its own."""
    frozen: Bools | None = None
    absorbed: Bools | None = None
    """The frozen places that a sink holds."""

    def arrays(self) -> list[NDArray[Any] | None]:
        return [self.places, self.masses, self.groups, self.frozen, self.absorbed, *self.maps]

    def rows(self) -> Ints:
        """One row at each place."""
        rows = np.zeros(len(self.places), dtype=np.intp)
        rows[self.place_of()] = np.arange(len(self.maps[0]))
        return rows

    def place_of(self, rows: ArrayLike | None = None) -> Ints:
        if rows is not None:
            index = self.maps[0][np.asarray(rows, dtype=np.intp)]
            for onward in self.maps[1:]:
                index = onward[index]
            return index
        index = np.arange(len(self.places))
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

    def __repr__(self) -> str:
        return f"Run({len(self.points)} rows, {len(self.modes)} clusters, {self.n_steps} steps, {self.stop})"

    @property
    def n_steps(self) -> int:
        return self.frames[-1].step

    @property
    def nbytes(self) -> int:
        return distinct_bytes(self._arrays())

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
        """Which rows' paths have met by a step. Groups only ever merge.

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
