"""Rows as Auto sees them: unweighted draws from a smooth density, whatever their order, units, weights and rounding.

Auto's valley test counts points, so it needs each point to be one independent observation.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics import sample_rows, seeded, systematic_sample
from ..progress import Progress, ignore_progress
from ..types import Floats, Ints
from .dequantise import MANY, cells, jitter, levels_form_a_grid

MOST_COLUMNS = 30
_MOST_VALUES = 4_000_000
_ENOUGH_DRAWS = 100_000
_PROBED_ROWS = 5000
_TIE_BREAK = 1e-6
_FARTHEST = 1e12


@dataclass(frozen=True)
class Draws:
    points: Floats
    """In random order, so that the first few thousand are a fair sample."""
    source: Ints
    """The row that each was drawn from."""
    rows: Floats
    """Every row, in the coordinates of `points`."""


def draw(rows: Floats, masses: Floats, progress: Progress = ignore_progress) -> Draws:
    """Draw from distinct rows in lexicographic order, in proportion to their masses. Two or more must have mass."""
    rng = seeded()
    present = np.flatnonzero(masses)
    probed = present[sample_rows(len(present), _PROBED_ROWS)]
    progress(0)
    rows = _normalised(rows, rows[probed])
    progress(0)
    count = masses.sum() / _one_observation(rows[probed], masses[probed])
    limit = min(max(len(rows), _ENOUGH_DRAWS), _MOST_VALUES // rows.shape[1])
    order = rng.permutation(present)
    source = rng.permutation(order[systematic_sample(masses[order], max(2, round(min(count, limit))), np.sqrt(0.2))])
    points = rows[source]
    on_grid = levels_form_a_grid(rows[probed])
    for index, column in enumerate(points.T):
        progress(index / points.shape[1])
        column += jitter(column, on_grid)
    # Equal distances would otherwise be ordered by the last bits of the data, which depend on their units.
    points += _TIE_BREAK * np.maximum(np.abs(points), 1) * rng.standard_normal(points.shape)
    if rows.shape[1] > MOST_COLUMNS:
        axes = _main_axes(points[:_PROBED_ROWS])
        points, rows = points @ axes, rows @ axes
    return Draws(points, source, rows)


def _normalised(rows: Floats, typical: Floats) -> Floats:
    """The columns that vary, about their medians, with one scale for all that puts a typical row at 1."""
    varying = (rows != rows[0]).any(axis=0)
    centre = np.quantile(typical, 0.5, axis=0, method="lower")
    reach = np.abs(typical - centre).max(axis=1)
    scaled = (rows if varying.all() else rows.compress(varying, axis=1)) - centre[varying]
    with np.errstate(over="ignore"):
        scaled /= np.quantile(reach[reach > 0], 0.5, method="lower")
    return scaled.clip(-_FARTHEST, _FARTHEST, out=scaled)


def _one_observation(rows: Floats, masses: Floats) -> float:
    """The mass that counts as one observation.

    Rounding makes rows repeat only where the next cell of the grid is filled too. When many rows with no such
    neighbour repeat, the repeats are copies or survey weights: they shape the density, but add no evidence.
    """
    if (masses == 1).all():
        return 1.0
    tried = sample_rows(len(rows), 300)
    touching = np.ones((len(tried), len(rows)), dtype=bool)
    on_grid = levels_form_a_grid(rows)
    for column in rows.T:
        codes, below, above = cells(column, on_grid)
        reach = 1.5 * (below + above)[codes[tried]] + _TIE_BREAK
        touching &= np.abs(column[tried, None] - column) <= reach[:, None]
    lone = masses[tried][touching.sum(axis=1) == 1]
    if len(lone) < MANY:
        return min(1.0, float(masses.mean()))
    # Use Kish's effective sample size, capped so that repeats of one row cannot look like a peak. An outlying weight
    # is left out of this calculation, because such a row really is a peak.
    typical, heavy = np.quantile(lone, [0.5, 0.9], method="lower")
    lone = lone[lone <= 1.5 * heavy * (heavy / typical)]
    return float(max(np.average(lone, weights=lone / heavy), lone.max() / 2))


def _main_axes(points: Floats) -> Floats:
    """The leading principal axes, with far outliers pulled in so that they cannot claim them all."""
    lengths = np.linalg.norm(points, axis=1)
    tamed = points * np.minimum(1, 2 * np.median(lengths) / lengths)[:, None]
    return np.linalg.svd(tamed - tamed.mean(axis=0), full_matrices=False)[2][:MOST_COLUMNS].T
