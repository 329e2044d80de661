"""Rows as Auto sees them: unweighted draws from a smooth density, whatever their order, units, weights and rounding.

Auto's tests count points, so they need each point to be one independent observation.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics import lower_quantiles, nearest_others, sample_rows, seeded, systematic_sample, totals
from ..progress import Progress, ignore_progress
from ..types import Bools, Floats, Ints
from .dequantise import cells, jitter, levels_form_a_grid
from .graph import path_ends
from .tuning import JUMP, LOCAL_ROWS, MANY, MOST, MOST_AXES, MOST_VALUES, NEARLY_ALL, RESOLUTION, SAMPLE_SIZE


@dataclass(frozen=True)
class Draws:
    points: Floats
    """With ties spread, and in random order, so that the first few thousand are a fair sample."""
    source: Ints
    """The row that each was drawn from."""
    rows: Floats
    """Every row, in the coordinates of `points`."""


def varying_columns(rows: Floats) -> Bools:
    """Which columns vary by more than the last bits of their values."""
    low, high = rows.min(axis=0), rows.max(axis=0)
    return high > low + 2 * np.spacing(np.abs(low))


def draw(rows: Floats, masses: Floats, progress: Progress = ignore_progress) -> Draws:
    """Draw from distinct rows in lexicographic order, in proportion to their masses. Those with mass must vary."""
    rng = seeded()
    progress(0)
    rows = _normalised(rows, masses)
    masses = _pool_repeats(rows, masses, progress)
    present = np.flatnonzero(masses)
    probed = _probed(masses)
    on_grid = levels_form_a_grid(rows[probed])
    count = masses.sum() / _one_observation(rows[probed], masses[probed], on_grid)
    # Heavy weights on few rows need no more draws than the widest table is allowed.
    limit = min(max(len(present), MOST_VALUES // MOST_AXES), MOST_VALUES // rows.shape[1])
    order = rng.permutation(present)
    source = rng.permutation(order[systematic_sample(masses[order], max(2, round(min(count, limit))))])
    points = rows[source]
    for index, column in enumerate(points.T):
        progress(index / points.shape[1])
        column += jitter(column, on_grid)
    points = untied(points)
    if rows.shape[1] > MOST_AXES:
        tamed = tame(points[:SAMPLE_SIZE])
        axes = np.linalg.svd(tamed - tamed.mean(axis=0), full_matrices=False)[2][:MOST_AXES].T
        points, rows = points @ axes, rows @ axes
    return Draws(points, source, rows)


def untied(points: Floats) -> Floats:
    """With just enough seeded noise that no two distances are equal."""
    return points + RESOLUTION * np.maximum(np.abs(points), 1) * seeded().standard_normal(points.shape)


def tame(points: Floats) -> Floats:
    """Distances from the median grow only logarithmically beyond the typical one, so that tails cannot dominate."""
    offsets = points - np.median(points, axis=0)
    lengths = np.linalg.norm(offsets, axis=1, keepdims=True) + RESOLUTION
    # Where most rows are equal, the others set the scale.
    apart = lengths[lengths > np.sqrt(RESOLUTION)]
    typical = np.median(apart) if len(apart) else 1.0
    return offsets * (np.arcsinh(lengths / typical) * typical / lengths)


def _probed(masses: Floats) -> Ints:
    """A sample of the rows that have mass."""
    present = np.flatnonzero(masses)
    return present[sample_rows(len(present), SAMPLE_SIZE)]


def _normalised(rows: Floats, masses: Floats) -> Floats:
    """The columns that vary, about their medians, with one scale for all that puts a typical row at 1."""
    varying = varying_columns(rows)
    rows = rows if varying.all() else rows.compress(varying, axis=1)
    probed = _probed(masses)
    centre = np.quantile(rows[probed], 0.5, axis=0, method="lower")
    reach = np.abs(rows[probed] - centre).max(axis=1)
    # Rows that differ only by the error of arithmetic, as 0.1 + 0.2 and 0.3 do, must not set the scale.
    error = RESOLUTION**2 * lower_quantiles(np.abs(rows[probed]).max(axis=1), masses[probed], MOST)
    reach = reach[reach > (error if reach.max() > error else 0)]
    scaled = rows - centre
    with np.errstate(over="ignore"):
        scaled /= np.quantile(reach, 0.5, method="lower")
    return scaled.clip(-(RESOLUTION**-2), RESOLUTION**-2, out=scaled)


def _pool_repeats(rows: Floats, masses: Floats, progress: Progress) -> Floats:
    """Where most rows are repeated measurements, the masses with each one's repeats added to the first of them.

    Repeats show as a jump in the distances to a row's nearest neighbours. The rows are sorted, so a run of them holds
    its own repeats.
    """
    present = np.flatnonzero(masses)
    if len(present) < 2 * MANY:
        return masses
    start = max(0, len(present) - LOCAL_ROWS) // 2
    squared = nearest_others(rows[present[start : start + LOCAL_ROWS]], MANY)[1] + RESOLUTION**2
    ratios = squared[:, 1:] / squared[:, :-1]
    has_jump = ratios.max(axis=1) > JUMP**2
    if has_jump.mean() < MOST:
        return masses
    last = ratios[has_jump].argmax(axis=1)
    limit = np.sqrt(np.median(squared[has_jump, last]) * np.median(squared[has_jump, last + 1]))
    first = np.arange(len(rows))
    for run in np.array_split(present, 1 + len(present) // SAMPLE_SIZE):
        progress(0)
        near, squared = nearest_others(rows[run], MANY)
        first[run] = np.minimum(run, np.where(squared < limit, run[near], len(rows)).min(axis=1))
    pooled = totals(path_ends(first), masses, len(rows))
    return pooled if np.count_nonzero(pooled) >= MANY else masses


def _one_observation(rows: Floats, masses: Floats, on_grid: bool) -> float:
    """The mass that counts as one observation.

    Rounding makes rows repeat only where the next cell of the grid is filled too. When many rows with no such
    neighbour repeat, the repeats are copies or survey weights: they shape the density, but add no evidence.
    """
    if (masses == 1).all():
        return 1.0
    tried = sample_rows(len(rows), LOCAL_ROWS)
    touching = np.ones((len(tried), len(rows)), dtype=bool)
    for column in rows.T:
        codes, widths = cells(column, on_grid)
        # Half a step more than the next cell, and less than the one after.
        touching &= np.abs(column[tried, None] - column) <= 1.5 * widths[codes[tried], None] + RESOLUTION
    lone = masses[tried][touching.sum(axis=1) == 1]
    if len(lone) < MANY:
        return min(1.0, float(masses.mean()))
    # Use Kish's effective sample size, capped so that repeats of one row cannot look like a peak. An outlying weight
    # is left out of this calculation, because such a row really is a peak.
    typical, heavy = np.quantile(lone, [0.5, NEARLY_ALL], method="lower")
    lone = lone[lone < 2 * heavy * (heavy / typical)]
    return float(max(np.average(lone, weights=lone / heavy), lone.max() / 2))
