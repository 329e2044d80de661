"""Epanechnikov mean shift in position and colour together.

Each row is a position in the picture and then a colour, both in units of their bandwidths. The picture is cut into
square blocks, and a window can hold only the sources in its block or within one unit of it.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..numerics import Tile, squared_lengths
from ..progress import Progress
from ..run import StepState, merge_cells
from ..types import Floats

MOST_STEPS = 100
_SETTLED = 0.02
"""A move below this many bandwidths ends a climb."""
_MET = 0.15
"""The side of the cells in which climbing points become one."""
_CHUNK = 96
"""So many points of like lightness are moved at once, and they need only the sources of like lightness."""


class _Blocks:
    def __init__(self, sources: Floats, masses: Floats, side: float) -> None:
        order = sources[:, 2].argsort()
        sources, masses = sources[order], masses[order]
        self._side, self._middle = side, sources.mean(axis=0)
        self._shape = (sources[:, :2].max(axis=0) // side).astype(np.intp) + 1
        self._blocks: list[tuple[Floats, Tile, Tile]] = []
        """Each block's sources by rising lightness: that, the factor that gives their weights, and their moments."""
        for i in range(self._shape[0]):
            strip = np.flatnonzero(self._is_near(sources[:, 0], i))
            across = sources[strip, 1]
            for j in range(self._shape[1]):
                near = strip[self._is_near(across, j)]
                offsets, ones = sources[near] - self._centres(np.array([[i, j]])), np.ones(len(near))
                factor = np.vstack([2 * offsets.T, 1 - squared_lengths(offsets), -ones], dtype=np.float32)
                moments = np.column_stack([offsets, ones]) * masses[near, None]
                self._blocks.append((sources[near, 2], factor, moments.astype(np.float32)))

    def _is_near(self, values: Floats, block: int) -> np.ndarray:
        return np.abs(values - (block + 0.5) * self._side) < self._side / 2 + 1

    def _centres(self, blocks: np.ndarray) -> Floats:
        """Offsets from these are small enough for single precision."""
        centres = np.tile(self._middle, (len(blocks), 1))
        centres[:, :2] = (blocks + 0.5) * self._side
        return centres

    def means(self, points: Floats) -> Floats:
        """With an empty window, a point stays put."""
        blocks = (points[:, :2] // self._side).astype(np.intp).clip(0, self._shape - 1)
        codes = blocks[:, 0] * self._shape[1] + blocks[:, 1]
        order = np.argsort(codes * (np.ptp(points[:, 2]) + 1) + points[:, 2])
        centres, codes, lightness = self._centres(blocks[order]), codes[order], points[order, 2]
        offsets = points[order] - centres
        left = np.column_stack([offsets, np.ones(len(order)), squared_lengths(offsets)]).astype(np.float32)
        sums = np.empty((len(order), points.shape[1] + 1), dtype=np.float32)
        is_first = (np.arange(len(codes)) - codes.searchsorted(codes)) % _CHUNK == 0
        for start, end in pairwise([*np.flatnonzero(is_first).tolist(), len(codes)]):
            theirs, factor, moments = self._blocks[codes[start]]
            near = slice(*theirs.searchsorted((lightness[start] - 1, lightness[end - 1] + 1)))
            weights = left[start:end] @ factor[:, near]  # 1 less the squared distance
            sums[start:end] = np.maximum(weights, 0, out=weights) @ moments[near]
        means = np.empty(points.shape)
        means[order] = centres + np.divide(sums[:, :-1], sums[:, -1:], out=offsets, where=sums[:, -1:] > 0)
        return means


def climb(start: StepState, side: float, progress: Progress) -> Iterator[StepState]:
    """Each step after `start`, whose places are also the sources, until all have settled. `side` is a block's."""
    blocks, origin = _Blocks(start.places, start.masses, side), np.zeros(start.places.shape[1])
    state, is_moving = start, np.ones(len(start.places), dtype=bool)
    for step in range(MOST_STEPS):
        progress(step / (step + 5))
        moved = state.places.copy()
        moved[is_moving] = blocks.means(moved[is_moving])
        has_moved = squared_lengths(moved - state.places) > _SETTLED**2
        state = merge_cells(moved, state.masses, _MET, origin, step)
        yield state
        # A point that reaches one that has settled has found its mode.
        is_moving = np.bincount(state.parent, ~has_moved) == 0
        if not is_moving.any():
            return
