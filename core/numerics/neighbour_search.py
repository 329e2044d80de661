"""Nearest-neighbour search."""

import numpy as np

from ..progress import Progress, Work, ignore_progress
from ..types import Floats, Ints
from .distances import Distances, slices, squared_lengths
from .pruning import plan_blocks


def nearest(points: Floats, places: Floats, *, progress: Progress = ignore_progress) -> Ints:
    """For each point, the index of the nearest place."""
    blocks = plan_blocks(
        points,
        places,
        lambda squared, radius: np.sqrt(squared.min()) + 2 * radius,
        Work(lambda _: progress(0.0)),
        n_blocks=max(1, min(len(points) // 512, len(places) // 16, 256)),
    )
    found = np.empty(len(points), dtype=np.intp)
    done = 0
    for block in blocks:
        # Single precision is enough unless the places are much closer to each other than to the block's points.
        near = places[block.candidates]
        some = near[:: 1 + len(near) // 32]
        reach = max(block.radius, np.abs(some - block.centre).max(axis=1).min())
        is_even = reach < 30 * np.median(np.abs(some - np.median(some, axis=0)).max(axis=1))
        distances = Distances(near, block.centre, block.radius or 1.0, np.float32 if is_even else np.float64)
        for start in range(0, len(block.rows), 4096):
            progress(done / len(points))
            rows = block.rows[start : start + 4096]
            prepared = distances.prepare(points[rows]) if is_even else points[rows]
            measure = distances.rough if is_even else distances.to
            best = [measure(prepared[tile]).argmin(axis=1) for tile in slices(len(rows), len(near) // 4)]
            found[rows] = block.candidates[np.concatenate(best)]
            done += len(rows)
    return found


def nearest_others(points: Floats, k: int, progress: Progress = ignore_progress) -> tuple[Ints, Floats]:
    """For each point the `k` nearest of the others, nearest first, and their squared distances."""
    distances = Distances(points, np.median(points, axis=0))
    neighbours, squared = np.empty((len(points), k), dtype=np.intp), np.empty((len(points), k))
    for tile in slices(len(points), len(points) // 6):
        progress(tile.start / len(points))
        rough = distances.rough(distances.prepare(points[tile]))
        np.fill_diagonal(rough[:, tile], np.inf)
        found = np.argpartition(rough, k - 1, axis=1)[:, :k]
        # The product loses digits between close points far from the centre, so the chosen are measured again.
        exact = squared_lengths(points.take(found, axis=0) - points[tile, None])
        order = np.argsort(exact, axis=1)
        neighbours[tile], squared[tile] = np.take_along_axis(found, order, 1), np.take_along_axis(exact, order, 1)
    return neighbours, squared
