"""From steps to a `Run`. Any method that can list its steps gets the timeline, the scores and the exports.

states = [gather(points, masses)]                                   # step 0
states += shrink(states[-1], k=40, tolerance=1e-4, limit=20)        # steps by the engine's rule, or
states.append(gather(moved, states[-1].masses, window))             # your own: a new position for each place
run = assemble(points, weights, states)                             # places that end together are a cluster
run = extend(run, all_points, all_weights, cell_of)                # if `points` were pooled from those
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..numerics import centroids
from ..types import Floats, Ints
from .result import Frame, Run, Stop, distinct_bytes
from .state import StepState, Window

BUDGET_BYTES = 300_000_000
THINNED = "To save memory, some later steps are interpolated between their neighbours."
POOLED_POINTS = 4_000
"""How many points stand for a table that is too large for all of its rows to move."""
_ALWAYS_KEPT = 5


class History:
    """The steps so far, within a budget of bytes. Past it, only every second step is kept, then every fourth."""

    def __init__(self, states: Iterable[StepState] = ()) -> None:
        self.frames: list[Frame] = []
        self.windows: list[Window] = []
        self.stride = 1
        self._at_most = 0
        """Bytes, counted cheaply: steps that share their arrays take less."""
        self._latest: StepState | None = None
        for state in states:
            self.add(state)

    def add(self, state: StepState) -> None:
        if state.window is not None:
            self.windows.append(state.window)
        if not self.frames:
            self.frames.append(_frame(state, 0, (state.parent,)))
            return
        last = self.frames[-1]
        if not self._keeps(last):
            self.frames.pop()
        if state is self._latest:
            # A state that has stopped shares all its arrays with the step before.
            self.frames.append(replace(last, step=last.step + 1))
            return
        self._latest = state
        maps = last.maps if np.array_equal(state.parent, np.arange(len(last.masses))) else (*last.maps, state.parent)
        # Composing maps of like length keeps the chain short; leaving the long ones alone keeps each step small.
        if maps is not last.maps and len(maps) > 2 and len(maps[-2]) <= 2 * len(maps[-1]):
            maps = (*maps[:-2], maps[-1][maps[-2]])
        self.frames.append(_frame(state, last.step + 1, maps))
        shared, own = (None, state.stored) if state.entries is None else (state.stored, state.entries)
        self._at_most += own.nbytes + state.masses.nbytes + maps[-1].nbytes
        while self._at_most > BUDGET_BYTES and last.step > max(self.stride, _ALWAYS_KEPT):
            # Thinning would free nothing of a shared array.
            arrays = (array for frame in self.frames[1:] for array in frame.arrays() if array is not shared)
            self._at_most = distinct_bytes(arrays)
            if self._at_most > 0.9 * BUDGET_BYTES:
                self.stride *= 2
                self.frames[:-1] = filter(self._keeps, self.frames[:-1])

    def _keeps(self, frame: Frame) -> bool:
        return frame.step <= _ALWAYS_KEPT or frame.step % self.stride == 0


def _frame(state: StepState, step: int, maps: tuple[Ints, ...]) -> Frame:
    return Frame(state.stored, state.masses, step, maps, None, state.frozen, state.absorbed, entries=state.entries)


def assemble(
    points: Floats,
    weights: Floats | None,
    states: Iterable[StepState] | History,
    *,
    labels: Ints | None = None,
    modes: Floats | None = None,
    stop: Stop = "converged",
    answer_step: int | None = None,
    approximation: str | None = None,
) -> Run:
    """Make a `Run` from a method's steps, which gives it the timeline, the scores and the exports.

    Parameters
    ----------
    points : ndarray of shape (n, d)
        The input.
    weights : ndarray of shape (n,) or None
        Its weights.
    states : iterable of StepState, or History
        The steps, step 0 first.
    labels : ndarray of int, optional
        A code from 0 for each row, with none skipped. By default, the places of `answer_step`.
    modes : ndarray, optional
        A position for each code. By default, the mean position of its rows at `answer_step`.
    stop, answer_step, approximation : optional
        As in `Run`. The answer is the last step by default.

    Returns
    -------
    Run
        With its clusters renumbered by size.

    Examples
    --------
    >>> points = np.array([[0.1], [0.2], [5.0]])
    >>> start = core.run.gather(points, np.ones(3))
    >>> rounded = core.run.gather(start.places.round(), start.masses, core.Window(k=1))
    >>> core.assemble(points, None, [start, rounded]).labels.tolist()
    [0, 0, 1]
    """
    history = states if isinstance(states, History) else History(states)
    frames = tuple(history.frames)
    answer = next(frame for frame in reversed(frames) if answer_step is None or frame.step <= answer_step)
    masses = np.ones(len(points)) if weights is None else weights
    if labels is None:
        labels, modes = answer.place_of(), answer.places
    if modes is None:
        modes = centroids(answer.places[answer.place_of()], masses, labels)
    if len(frames) <= frames[-1].step:
        approximation = f"{approximation or ''} {THINNED}".strip()
    return Run(
        points,
        weights,
        *_by_size(labels, modes, weights),
        stop=stop,
        converged=stop in ("converged", "collapsed"),
        answer_step=answer.step,
        collapse_step=None,
        approximation=approximation,
        frames=frames,
        windows=tuple(history.windows) or (Window(),),
    )


def extend(run: Run, points: Floats, weights: Floats | None, guide: Ints) -> Run:
    """A run on pooled points, for all of `points`: from step 1 on, each row shares the path of its `guide`."""
    start = run.frames[0]
    frames = [replace(frame, maps=(guide, *frame.maps)) for frame in run.frames]
    if run.n_steps:
        frozen = None if start.frozen is None else run.frozen(0, guide)
        masses = np.ones(len(points)) if weights is None else weights
        frames[0] = Frame(points, masses, 0, (np.arange(len(points)),), frozen=frozen)
    labels, modes, sizes = _by_size(run.labels[guide], run.modes, weights)
    return replace(run, points=points, weights=weights, labels=labels, modes=modes, sizes=sizes, frames=tuple(frames))


def describe_pooling(n_rows: int, agreement: float) -> str:
    return (
        f"The {n_rows:,} rows were pooled into about {POOLED_POINTS:,} weighted points, whose paths they follow. "
        f"A run on half as many agrees with this one at an adjusted Rand index of {agreement:z.2f}."
    )


def _by_size(labels: Ints, modes: Floats, weights: Floats | None) -> tuple[Ints, Floats, Floats]:
    """Labels, modes and sizes, numbered by falling size and then by position."""
    sizes = np.bincount(labels, weights, len(modes)).astype(np.float64)
    # Rounding error must not decide between clusters of equal size, or between modes level in their first column.
    level = np.round((modes - modes.min(axis=0)) / np.maximum(np.ptp(modes, axis=0).max(), 1e-300), 9)
    order = np.lexsort((*modes.T[::-1], *level.T[::-1], -np.round(sizes / sizes.max(), 12)))
    number = np.empty(len(order), dtype=np.intp)
    number[order] = np.arange(len(order))
    return number[labels], modes[order], sizes[order]
