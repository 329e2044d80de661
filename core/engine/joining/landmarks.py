"""Places on finished paths, each with the radius within which a later point may join its path."""

import numpy as np

from ...numerics import Leaves, Tiles, cell_codes, members, pair_work, squared_lengths
from ...progress import Work
from ...types import Floats, Ints


class Landmarks:
    def __init__(
        self, places: Floats, radii: Floats, clusters: Ints, margin: float, origin: Floats, work: Work
    ) -> None:
        """Each of `places` has its radius away from any border, and the cluster that it leads to.

        A radius is cut to `margin` times the distance to a place of another cluster.
        """
        radii = np.minimum(radii, np.quantile(radii[radii > 0], 0.95))  # the widest sets the cost of every search
        self._unit, self._work = float(radii.max()), work
        # Along a slow stretch of a path, one landmark in each cell is enough.
        side = np.median(radii[radii > 0]) / 2
        self._kept = members(cell_codes(places, side, origin=origin, within=clusters))
        self._places = places[self._kept]
        self._leaves = Leaves(self._places, self._unit, reach=2)
        gaps = np.sqrt(self._nearest(self._places, clusters[self._kept].astype(np.int32))[1].clip(0))
        self._radii = np.minimum(radii[self._kept], margin * gaps * self._unit)
        self._leaves = Leaves(self._places, self._unit, max(self._radii.max() / self._unit, margin))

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
