"""Distances between all pairs, one cache-sized block at a time, so that no n x n array is ever held."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .inputs import Floats

Block = NDArray[np.floating[Any]]

_BLOCK_PAIRS = 65_536
_ROUNDING = 1e-15  # Of a matrix product's squared distance, relative to the squared distance from the origin.


def squared_distance_blocks(
    rows: Floats, columns: Floats | None = None, *, resolution: float = 0.0
) -> Iterator[tuple[slice, Block]]:
    """Slices of `rows`, each with its squared distances to `columns` in an array that the caller may overwrite.

    Without `columns`, a block holds the distances to its own rows and to all later ones. A caller that can ignore
    errors below `resolution`, in data scaled to about 1, gets single precision, which is twice as fast.
    """
    others = rows if columns is None else columns
    origin = np.median(others[:: 1 + len(others) // 64], axis=0)
    left, right = rows - origin, others - origin
    norms = np.einsum("ij,ij->i", left, left)
    right_norms = np.einsum("ij,ij->i", right, right)
    left = np.column_stack([-2 * left, norms, np.ones(len(left))])
    right = np.vstack([right.T, np.ones(len(right)), right_norms])
    is_rough = max(norms.max(), right_norms.max()) * _ROUNDING < resolution**2
    start = 0
    while start < len(rows):
        skipped = start if columns is None else 0
        block = slice(start, start + min(512, max(16, _BLOCK_PAIRS // (len(others) - skipped))))
        squared = left[block] @ right[:, skipped:]
        if is_rough:
            rough = squared.astype(np.float32)
            yield block, np.abs(rough, out=rough)
        else:
            # The product loses the digits of pairs that are close together and far from the origin.
            i, j = np.divmod(np.flatnonzero(squared <= 1e6 * _ROUNDING * norms[block, None]), squared.shape[1])
            squared[i, j] = sum((a[i] - b[j]) ** 2 for a, b in zip(rows[block].T, others[skipped:].T, strict=True))
            yield block, squared
        start = block.stop
