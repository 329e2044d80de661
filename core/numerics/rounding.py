"""Whether a column was rounded, and to what step."""

import numpy as np

from ..types import Floats


def recording_step(levels: Floats) -> float:
    """The gap that most neighbours among two or more sorted, distinct values share. It is 0 if they are not rounded."""
    gaps = np.sort(np.diff(levels))
    step = gaps[len(gaps) // 2]
    return float(step) if np.count_nonzero(np.abs(gaps - step) <= 0.01 * step) > len(gaps) / 2 else 0.0
