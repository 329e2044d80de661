"""The mode tree: which cluster each one merges into as the window grows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..types import Floats, Ints

MOST_MODES = 60


@dataclass(frozen=True)
class Level:
    """The largest clusters at one size of the window."""

    modes: Floats
    shares: Floats
    """Of the weight of all rows."""
    parents: Ints
    """The cluster of the next level that takes most of each one's weight, or -1 if that level lists none that does."""


def mode_tree(partitions: Sequence[Ints], modes: Sequence[Floats], weights: Floats) -> tuple[Level, ...]:
    """A level for each partition of the same rows. Clusters must be numbered by falling size, as a run's are."""
    listed = [np.minimum(labels, MOST_MODES) for labels in partitions]
    levels = []
    for own, coarser, peaks in zip(listed, [*listed[1:], np.full(len(weights), MOST_MODES)], modes, strict=True):
        overlaps = np.zeros((MOST_MODES + 1, MOST_MODES + 1))
        np.add.at(overlaps, (own, coarser), weights / weights.sum())
        overlaps = overlaps[: min(len(peaks), MOST_MODES)]
        parents = overlaps.argmax(axis=1)
        levels.append(Level(peaks[:MOST_MODES], overlaps.sum(axis=1), np.where(parents < MOST_MODES, parents, -1)))
    return tuple(levels)
