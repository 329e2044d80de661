"""Places on finished paths, each with the radius within which a later point may join its path.

Lengths are in window widths: the standard deviation of a Gaussian that smooths as much as the window.
"""

import numpy as np

from ..kde import KERNELS
from ..numerics import Leaves, Tiles, cell_codes, members, pair_work, squared_lengths
from ..progress import Work
from ..types import Floats, Ints

_NEAR, _FAR = 0.2, 0.35
"""The radius is `_NEAR` plus the length of the landmark's own step, up to `_FAR`."""
_MARGIN = 0.2
"""It is at most this share of the distance to a landmark of another cluster, if one is within a width."""
_FEW = 3_000
"""So few landmarks can all be compared with each other."""


class Landmarks:
    def __init__(
        self, places: Floats, moves: Floats, widths: Floats, clusters: Ints, stride: float, origin: Floats, work: Work
    ) -> None:
        """Each of `places` has the length of its step, the width of its window and the cluster that it leads to.

        `stride` is the length of a typical first step. If that exceeds a width, points soon forget where they began,
        so they may join from as far as the radius of a flat window.
        """
        self._unit, self._work = float(widths.max()), work
        # Along a slow stretch of a path, one landmark in each cell is enough.
        self._kept = members(cell_codes(places, _NEAR * self._unit, origin=origin, within=clusters))
        self._places, widths = places[self._kept], widths[self._kept] / self._unit
        radii, reach = np.minimum(_NEAR * widths + moves[self._kept] / self._unit, _FAR * widths), 1.0
        if len(radii) <= _FEW and stride > self._unit:
            radii = KERNELS["flat"].width * widths
            reach = radii.max() / _MARGIN
        self._leaves = Leaves(self._places, self._unit, reach)
        gaps = np.sqrt(self._nearest(self._places, clusters[self._kept].astype(np.int32))[1].clip(0))
        self._radii = self._unit * np.where(gaps > reach, radii, np.minimum(radii, _MARGIN * gaps))
        self._leaves = Leaves(self._places, self._unit, radii.max())

    def joined_by(self, points: Floats) -> Ints:
        """The place that each point joins, or -1."""
        found = self._nearest(points)[0]
        is_near = (found >= 0) & (squared_lengths(points - self._places[found]) <= self._radii[found] ** 2)
        return np.where(is_near, self._kept[found], -1)

    def _nearest(self, points: Floats, clusters: np.ndarray | None = None) -> tuple[Ints, Floats]:
        """The nearest landmark in reach, or -1, and its squared distance. Given `clusters`, that of another cluster."""
        in_leaf = self._leaves.rows

        def search(tiles: Tiles) -> tuple[Ints, Ints, Floats]:
            squared = tiles.squared
            if clusters is not None:
                own, theirs = clusters.take(tiles.rows, mode="clip"), clusters[in_leaf[tiles.leaves]]
                np.putmask(squared, own[:, :, None] == theirs[:, None], np.inf)
            best = squared.argmin(axis=2)
            least = squared.take(np.arange(0, squared.size, in_leaf.shape[1]) + best.ravel())
            return tiles.rows.ravel(), in_leaf[tiles.leaves[:, None], best].ravel(), least.astype(np.float64)

        found, least = np.full(len(points) + 1, -1), np.full(len(points) + 1, np.inf)
        for rows, landmarks, squared in self._leaves.visit(points, search):
            np.minimum.at(least, rows, squared)
            is_least = least[rows] == squared
            found[rows[is_least]] = landmarks[is_least]
            self._work.spend(len(rows) * in_leaf.shape[1] * 2 * pair_work(points.shape[1]))
        return found[:-1], least[:-1]
