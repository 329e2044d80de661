"""Whether a column was rounded, and to what step."""

import numpy as np

from ..types import Floats

_FEWEST_LEVELS = 5


def recording_step(column: Floats, counts: Floats) -> float:
    """The step to which a column was rounded, or 0. A few repeated values are clusters, not a scale."""
    levels = np.unique(column)
    if len(levels) < _FEWEST_LEVELS or counts.sum() < 2 * len(levels):
        return 0.0
    gaps = np.sort(np.diff(levels))
    step = gaps[len(gaps) // 2]
    return float(step) if np.count_nonzero(np.abs(gaps - step) <= 0.01 * step) > len(gaps) / 2 else 0.0
