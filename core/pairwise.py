"""Distances between all pairs, one cache-sized block at a time, so that no n x n array is ever held."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .blocks import TILE, Distances
from .inputs import Floats
from .swarm import middle

Block = NDArray[np.floating[Any]]

_ROUNDING = 1e-15  # Of a matrix product's squared distance, relative to the squared distance from the origin.


def squared_distance_blocks(
    rows: Floats, columns: Floats | None = None, *, resolution: float = 0.0
) -> Iterator[tuple[slice, Block]]:
    """Slices of `rows`, each with its squared distances to `columns` in an array that the caller may overwrite.

    Without `columns`, a block holds the distances to its own rows and to all later ones. A caller that can ignore
    errors below `resolution`, in data scaled to about 1, gets single precision, which is twice as fast.
    """
    others = rows if columns is None else columns
    few = others[:: 1 + len(others) // 32]
    distances = Distances(others, middle(few, np.ones(len(few))))
    prepared = distances.prepare(rows)
    # A far column is harmless beside a near row, unless single precision cannot hold its distance.
    is_rough = prepared[:, -2].max() * _ROUNDING < resolution**2 and np.ptp(others) < 1e15
    start = 0
    while start < len(rows):
        later = slice(start if columns is None else 0, None)
        block = slice(start, start + min(128, max(16, 2 * TILE // (len(others) - later.start))))
        if is_rough:
            squared = distances.rough(prepared[block], later).astype(np.float32)
            yield block, np.abs(squared, out=squared)
        else:
            yield block, distances.to(rows[block], later)
        start = block.stop
