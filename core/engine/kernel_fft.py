"""When kernel means are read off a lattice, which is filled by FFT, instead of being summed directly."""

import numpy as np

from ..checks import EXACT_ROWS
from ..kde import Lattice, ScaledKernel
from ..progress import Work
from ..types import Floats
from .kernel_direct import DirectSums


def lattice_for(
    sources: Floats, masses: Floats, kernel: ScaledKernel, origin: Floats, blurring: bool, can_join: bool, work: Work
) -> Lattice | None:
    """A filled lattice, or None where direct sums cost less. They cost far less if the points `can_join` paths."""
    count, n_columns = sources.shape
    direct_work = count**2 * (0.5 if blurring else 3)
    if can_join:
        direct_work = min(direct_work, 2e7 + count * (1_000 if kernel.has_edge else 3_000))
    if not Lattice.suits(kernel, n_columns) or direct_work < 500_000 or not masses.any():
        return None
    errors_pile_up = kernel.has_edge and (blurring or not _contracts(sources, masses, kernel, work))
    if errors_pile_up and can_join:
        return None
    # Blurring amplifies every ripple, those of a lattice too.
    ample = min(30 * count, 500_000) if blurring else min(max(2 * count, 8192), 100_000)
    lattice = Lattice(sources, masses, kernel, origin, min(ample, 20_000 * 30 ** (n_columns - 1)))
    if lattice.work > direct_work:
        return None
    lattice.fill(work)
    if errors_pile_up:
        # Windows then need more sources, as far as direct sums for the rest are affordable.
        needed = (12_000 if blurring else 5_000) * n_columns / lattice.per_bandwidth
        lattice.fewest = max(lattice.fewest, min(needed, 4e7 / count))
    return lattice


def _contracts(sources: Floats, masses: Floats, kernel: ScaledKernel, work: Work) -> bool:
    """Whether nearly every path over a sample has slowed sharply by its fourth step, so that errors die out."""
    some = slice(None, None, 1 + len(sources) // EXACT_ROWS)
    sums = DirectSums(sources[some], masses[some], kernel, kernel.reach(), False, work)
    path = [sources[:: 1 + len(sources) // 128]]
    for _ in range(4):
        path.append(sums.means(path[-1])[0])
    third, fourth = np.square(np.diff(path[2:], axis=0)).sum(axis=2)
    return bool(np.mean(fourth < 0.65**2 * third) > 0.85)
